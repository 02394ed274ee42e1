"""Each objective in CVXPY, as its paper writes it."""
