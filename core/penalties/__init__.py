"""The penalties on the coefficients."""
