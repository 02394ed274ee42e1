"""Published solvers, each called in its fastest way. They run in the peers' environment."""
