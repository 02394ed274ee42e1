"""Families of instances. A failure names its family, so an absolute tolerance does not read as a wrong method."""

import numpy as np

from lassoproof import ConstrainedProblem, Objective
from lassoproof.arrays import dense_columns, unit_columns

#: The families that a problem's own numbers can put it in, from the most usual to the least.
FLOAT64 = ("ordinary", "ties", "rank-deficient", "extreme-penalty", "extreme-scale")
#: The rest say how an instance was made: to a degenerate pattern, at size, or in single precision.
DEGENERATE, LARGE = "degenerate", "large"
FAMILIES = (*FLOAT64, DEGENERATE, LARGE, "float32")
#: The family of every instance on a user's own data.
DATA = "data"

EXTREME = 1e3


def family_of(problem: Objective) -> str:
    """Name the family that a problem's own numbers put it in.

    Parameters
    ----------
    problem : Objective

    Returns
    -------
    str
        The first that fits of "extreme-scale", "rank-deficient", "extreme-penalty", "ties" and "ordinary".

    Examples
    --------
    >>> from lassoproof import Problem
    >>> family_of(Problem([[1, 1], [2, 2]], [1, 0], 0.1))
    'rank-deficient'
    """
    X, y = dense_columns(problem.X, np.arange(problem.p)), problem.y
    peaks = np.abs(X).max(axis=0)
    sizes = np.append(peaks[peaks > 0], np.abs(y).max())
    if peaks.any() and not ((sizes > 1 / EXTREME) & (sizes < EXTREME)).all():
        return "extreme-scale"
    if not peaks.all() or _dependent(unit_columns(X)[0]):
        return "rank-deficient"
    if _extreme_penalty(problem):
        return "extreme-penalty"
    correlations = np.sort(problem.penalty.finest.dual_norms(problem.response_correlation))
    tied = (np.diff(correlations) <= 1e-12 * correlations[-1]).any()
    # On whole numbers, ties also arise further along the path.
    return "ties" if tied or (np.round(X) == X).all() else "ordinary"


def _dependent(columns: np.ndarray) -> bool:
    """Whether two of these unit columns are nearly parallel, or their rank is nearly below min(n, p)."""
    values = np.linalg.svd(columns, compute_uv=False)
    cosines = np.abs(np.triu(columns.T @ columns, 1))
    return bool(values[-1] * EXTREME < values[0] or cosines.max() > 1 - EXTREME**-2)


def _extreme_penalty(problem: Objective) -> bool:
    weights = problem.penalty.weights
    if not weights.all() or np.isinf(weights).any():
        return True
    if isinstance(problem, ConstrainedProblem):
        return problem.radius == 0
    return has_small_lam(problem)


def has_small_lam(problem: Objective) -> bool:
    return problem.strength * EXTREME <= problem.lam_max < np.inf
