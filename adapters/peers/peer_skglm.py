"""skglm's solvers. Its alpha is lam; its tol is an absolute KKT violation, so it is set in proportion to the data."""

from typing import Any

import numpy as np
from skglm import GroupLasso, Lasso

# By default it may take minutes to give up, which would read as a hang.
LASSO_BUDGET = {"max_iter": 20, "max_epochs": 1000}
GROUP_BUDGET = {"max_iter": 15, "max_epochs": 100}


def lasso(X: Any, y: Any, lam: float, tol: float = 1e-10) -> Any:
    return _answer(Lasso(alpha=lam, fit_intercept=False, tol=_scaled(tol, X, y), **LASSO_BUDGET).fit(X, y))


def group_lasso(X: Any, y: Any, lam: float, groups: Any, weights: Any, tol: float = 1e-10) -> Any:
    members = [np.flatnonzero(groups == group).tolist() for group in np.unique(groups)]
    model = GroupLasso(members, alpha=lam, weights=weights, fit_intercept=False, tol=_scaled(tol, X, y), **GROUP_BUDGET)
    return _answer(model.fit(X, y))


def _scaled(tol: float, X: Any, y: Any) -> float:
    return tol * float(abs(X.T @ y).max() / len(y) or 1.0)


def _answer(model: Any) -> Any:
    # It misses its tol without a warning.
    return model.coef_ if model.stop_crit_ <= model.tol else {"coef": model.coef_, "converged": False}
