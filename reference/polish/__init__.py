"""From CVXPY's rough answer to one that is right to rounding."""
