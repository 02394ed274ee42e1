"""scikit-learn's path functions, which its estimators call after further checks and copies."""

from typing import Any

import numpy as np
from peer_shared import interpolate  # type: ignore[import-not-found]
from sklearn.linear_model import lars_path, lasso_path


def descent(X: Any, lams: Any, tol: float, y: Any = None, Y: Any = None, gram: float = 0) -> Any:
    """With Y, this is MultiTaskLasso's solver, which gives each row of coefficients the weight 1."""
    y, lams = (y, lams) if Y is None else (np.asfortranarray(Y), lams * np.sqrt(Y.shape[1]))
    checks = {"precompute": X.T @ X, "Xy": X.T @ y} if gram else {"precompute": False}
    return lasso_path(X, y, alphas=lams, tol=tol, max_iter=10**6, copy_X=False, check_input=False, **checks)[1].T


def lars(X: Any, y: Any, lams: Any, gram: float = 0) -> Any:
    # It stops within an absolute 1e-7 of alpha_min, and allocates a row for each of min(max_iter, p) steps.
    options = {"Gram": X.T @ X if gram else None, "copy_X": False, "copy_Gram": False, "max_iter": 20 * min(X.shape)}
    scale = 1 / lams[-1]
    knots, _, coefs = lars_path(X, y * scale, alpha_min=1.0, method="lasso", return_path=len(lams) > 1, **options)
    return interpolate(knots, coefs.T, lams * scale) / scale if len(lams) > 1 else coefs[None] / scale
