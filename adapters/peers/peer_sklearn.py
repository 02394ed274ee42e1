"""scikit-learn's solvers. Its alpha is lam."""

from typing import Any

import numpy as np
from sklearn.linear_model import Lasso, LassoLars, MultiTaskLasso


def lasso(X: Any, y: Any, lam: float, tol: float = 1e-12) -> Any:
    return Lasso(alpha=lam, fit_intercept=False, tol=tol, max_iter=100_000).fit(X, y).coef_


def lasso_lars(X: Any, y: Any, lam: float) -> Any:
    # It is silent at max_iter, so that is put out of reach.
    return LassoLars(alpha=lam, fit_intercept=False, max_iter=100_000).fit(X, y).coef_


def multitask_lasso(X: Any, Y: Any, lam: float, tol: float = 1e-12) -> Any:
    alpha = lam * np.sqrt(Y.shape[1])  # it gives each row of coefficients the weight 1
    return MultiTaskLasso(alpha=alpha, fit_intercept=False, tol=tol, max_iter=100_000).fit(X, Y).coef_.T
