"""celer's path functions, with the pruning that its estimators turn on."""

from typing import Any

import numpy as np
from celer.homotopy import celer_path, mtl_path


def path(X: Any, lams: Any, groups: Any, weights: Any, tol: float, y: Any = None, Y: Any = None) -> Any:
    options = {"tol": tol, "prune": True, "max_iter": 1000}
    if Y is not None:
        return mtl_path(X, Y, alphas=lams * weights[0], **options)[1].T
    if len(weights) == len(groups):
        return celer_path(X, y, "lasso", alphas=lams, **options)[1].T
    sizes = np.bincount(groups).tolist()
    return celer_path(X, y, "grouplasso", alphas=lams, groups=sizes, weights=weights, **options)[1].T
