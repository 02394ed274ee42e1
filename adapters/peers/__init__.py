"""Published solvers, each wrapped as a function. They run in the solver's environment."""
