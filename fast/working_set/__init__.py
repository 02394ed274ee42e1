"""Choosing the columns to work on, holding them, and the passes over all of X."""
