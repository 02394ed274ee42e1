"""De-biased estimates, intervals and tests."""
