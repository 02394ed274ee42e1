"""SPAMS: its homotopy for the Lasso, and FISTA for q = ∞. Its loss is n times ours."""

from typing import Any

import numpy as np
import spams
from peer_shared import THREADS, interpolate  # type: ignore[import-not-found]


def lasso(X: Any, y: Any, lams: Any, cholesky: float = 0) -> Any:
    options = {"lambda1": len(y) * lams[-1], "mode": 2, "numThreads": THREADS, "cholesky": bool(cholesky)}
    options["max_length_path"] = 10 * min(X.shape)
    if len(lams) == 1:
        return spams.lasso(y[:, None], X, **options).toarray().T
    coefs = spams.lasso(y[:, None], X, return_reg_path=True, **options)[1]
    # It returns no lams, and pads the path with zeros. A knot's lam is the correlation of any active column.
    steps, used = np.flatnonzero(coefs.any(axis=0)), np.flatnonzero(coefs.any(axis=1))
    coefs, X_used = np.vstack([np.zeros(len(used)), coefs[np.ix_(used, steps)].T]), X[:, used]
    knots = np.abs(X_used.T @ y - coefs @ (X_used.T @ X_used)).max(axis=1) / len(y)
    rows = np.zeros((len(lams), X.shape[1]))
    rows[:, used] = interpolate(knots, coefs, lams)
    return rows


def fista(X: Any, y: Any, lam: float, q: float, groups: Any, init: Any, tol: float, gram: float = 0) -> Any:
    """It has no weights, so the groups must be of one size."""
    size = len(groups) // (groups[-1] + 1)
    return spams.fistaFlat(
        y[:, None],
        X,
        init[:, None],
        loss="square",
        regul="group-lasso-linf",
        size_group=int(size),
        lambda1=len(y) * lam * size,
        tol=tol,
        it0=10,  # steps between looks at the gap
        max_it=10**6,
        compute_gram=bool(gram),
        numThreads=THREADS,
    )[:, 0]
