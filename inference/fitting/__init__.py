"""Fits on a user's own scale: the model, cross-validation and the estimators."""
