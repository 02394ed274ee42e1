"""celer's solvers. Its alpha is lam, and its group weights are 1 unless given."""

from typing import Any

import numpy as np
from celer import GroupLasso, Lasso

# By default it may take 100 × 50,000 epochs to give up, which would read as a hang.
BUDGET = {"max_iter": 20, "max_epochs": 5000}


def lasso(X: Any, y: Any, lam: float, tol: float = 1e-12) -> Any:
    return Lasso(alpha=lam, fit_intercept=False, tol=tol, **BUDGET).fit(X, y).coef_


def group_lasso(X: Any, y: Any, lam: float, groups: Any, tol: float = 1e-12) -> Any:
    members = [np.flatnonzero(groups == group).tolist() for group in np.unique(groups)]
    weights = np.sqrt(np.bincount(groups))
    return GroupLasso(members, alpha=lam, weights=weights, fit_intercept=False, tol=tol, **BUDGET).fit(X, y).coef_
