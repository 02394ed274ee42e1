"""adelie's path solver. Its default weights are ours."""

from typing import Any

import adelie
import numpy as np
import scipy.sparse
from peer_shared import THREADS  # type: ignore[import-not-found]


def path(X: Any, lams: Any, groups: Any, tol: float, y: Any = None, Y: Any = None, lead_in: float = 0) -> Any:
    """`lead_in` larger lams go first, as warm starts."""
    if not isinstance(X, np.ndarray):
        X = adelie.matrix.sparse(scipy.sparse.csc_matrix(X), n_threads=THREADS)
    # With k responses its loss is ours over k.
    glm, k = (adelie.glm.gaussian(y), 1) if Y is None else (adelie.glm.multigaussian(Y), Y.shape[1])
    state = adelie.grpnet(
        X,
        glm,
        groups=np.flatnonzero(np.diff(groups, prepend=-1)),
        lmda_path=np.r_[lams[0] * 1.5 ** np.arange(lead_in, 0, -1), lams] / k,
        tol=tol,
        max_iters=10**8,
        intercept=False,
        early_exit=False,
        progress_bar=False,
        n_threads=THREADS,
    )
    coefs = state.betas[int(lead_in) :].toarray()
    return coefs if Y is None else coefs.reshape(len(coefs), -1, k)
