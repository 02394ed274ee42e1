"""Degrees of freedom of an ℓ1-ℓq fit: the trace of ∂(Xb)/∂y."""

import numpy as np
import scipy.linalg

from lassoproof import Problem
from lassoproof.arrays import Floats, dense_columns, unit_columns

_TIED = 1e-9  # at q = ∞, entries this close to their group's largest move with it


def degrees_of_freedom(problem: Problem, coef: Floats) -> float:
    """ν for the optimum `coef` of `problem`. For the Lasso it is the active count (the rank of the active columns).

    Near the optimum, b moves in a subspace where the penalty is smooth. With G the Gram matrix of X on that
    subspace and M the Hessian of n·lam times the penalty there, ν = tr[(G + M)⁻¹G].

    Parameters
    ----------
    problem : Problem
        A problem with one response, and no options but `q`, `groups` and `weights`.
    coef : ndarray of shape (p,)
        Its optimum.

    Returns
    -------
    float
        The trace of ∂(Xb)/∂y.

    Raises
    ------
    ValueError
        If it has several responses, or other options.

    Examples
    --------
    >>> degrees_of_freedom(Problem(np.eye(2), [3.0, 0.5], 0.5), np.array([2.0, 0.0]))
    1.0
    """
    if np.ndim(coef) != 1:
        raise ValueError("degrees of freedom are defined here for one response only")
    if problem.options:
        raise ValueError(
            f"degrees of freedom are defined here for the plain ℓ1-ℓq fit, without {', '.join(problem.options)}"
        )
    penalty = problem.penalty.finest
    thresholds = problem.n * penalty.thresholds(problem.lam)
    moving = np.flatnonzero(((penalty.norms(coef) > 0) | (thresholds == 0))[penalty.index])
    if not moving.size:
        return 0.0
    X, groups = dense_columns(problem.X, moving), penalty.index[moving]

    columns, roots = [], []
    for group in np.unique(groups):
        members = groups == group
        basis, root = _local_geometry(coef[moving[members]], penalty.q, thresholds[group])
        columns.append(X[:, members] @ basis)
        roots.append(root)

    # With A = [X; M^½], the trace is the sum of the first n leverages of A.
    stacked = np.vstack([np.hstack(columns), scipy.linalg.block_diag(*roots)])
    orthonormal = scipy.linalg.orth(unit_columns(stacked)[0])
    if len(stacked) == problem.n:
        return float(orthonormal.shape[1])
    return float(np.sum(orthonormal[: problem.n] ** 2))


def _local_geometry(b: Floats, q: float, threshold: float) -> tuple[Floats, Floats]:
    """A basis of the directions in which the group `b` can move, and a root R of the Hessian RᵀR of threshold·‖b‖_q."""
    identity = np.eye(len(b))
    if threshold == 0 or len(b) == 1:
        return identity, identity[:0]
    v = b / np.abs(b).max()
    if q == np.inf:
        tied = np.abs(v) >= 1 - _TIED
        basis = np.column_stack([np.sign(v) * tied, identity[:, ~tied]])
        return basis, basis[:0]
    if q < 2:  # the curvature at a zero is infinite, so the zero stays
        free = np.abs(v) >= np.finfo(float).tiny ** 0.25
        identity, v = identity[:, free], v[free]
    norm = np.sum(np.abs(v) ** q) ** (1 / q)
    v = v / norm
    # The Hessian is (q − 1)/‖b‖_q · D (I − eeᵀ) D, and I − eeᵀ is a projection.
    D, e = np.abs(v) ** (q / 2 - 1), np.sign(v) * np.abs(v) ** (q / 2)
    curvature = threshold * (q - 1) / (norm * np.abs(b).max())
    return identity, np.sqrt(curvature) * (np.eye(len(v)) - np.outer(e, e)) * D
