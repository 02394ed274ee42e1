"""The exact, piecewise linear path for q = 1 and q = ∞."""
