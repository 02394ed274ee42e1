"""adelie's group Lasso. It wants each group's columns side by side, and logs an error when it gives up."""

from typing import Any

import adelie
import numpy as np


def group_lasso(X: Any, y: Any, lam: float, groups: Any, weights: Any, tol: float = 1e-16) -> Any:
    order = np.argsort(groups, kind="stable")
    state = adelie.grpnet(
        np.asfortranarray(X[:, order]),
        adelie.glm.gaussian(y),
        groups=np.unique(groups[order], return_index=True)[1],
        penalty=weights,
        lmda_path=np.array([lam]),
        intercept=False,
        early_exit=False,
        progress_bar=False,
        tol=tol,
    )
    coef = np.full(X.shape[1], np.nan)
    if state.betas.shape[0]:
        coef[order] = state.betas[-1].toarray().ravel()
    return coef
