"""skglm's solvers, called directly and warm-started along a path, as its own `path` methods do."""

from typing import Any

import numpy as np
from skglm import datafits, penalties, solvers


def path(X: Any, lams: Any, groups: Any, weights: Any, tol: float, y: Any = None, Y: Any = None) -> Any:
    options = {"tol": tol, "fit_intercept": False, "max_iter": 1000}
    if Y is not None:
        y, lams = np.asfortranarray(Y), lams * weights[0]
        solver, datafit, penalty = solvers.MultiTaskBCD(**options), datafits.QuadraticMultiTask(), penalties.L2_1(0.0)
    elif len(weights) == len(groups):
        solver, datafit, penalty = solvers.AndersonCD(**options), datafits.Quadratic(), penalties.L1(0.0)
    else:
        layout = np.r_[0, np.bincount(groups).cumsum()].astype(np.int32), np.arange(len(groups), dtype=np.int32)
        solver, datafit = solvers.GroupBCD(**options), datafits.QuadraticGroup(*layout)
        penalty = penalties.WeightedGroupL2(0.0, weights, *layout)
    coefs = np.zeros((len(lams), X.shape[1], *y.shape[1:]))
    coef, fitted = np.zeros_like(coefs[0]), np.zeros(y.shape)
    for row, penalty.alpha in enumerate(lams):
        coefs[row] = solver.solve(X, y, datafit, penalty, coef, fitted)[0]  # It updates coef and fitted in place.
    return coefs
