"""What the solvers return."""

from dataclasses import dataclass, field

from lassoproof.arrays import Floats


@dataclass(frozen=True, eq=False)
class Solution:
    """An answer with its proof, which `certify(problem, coef, dual, intercept=intercept)` checks independently.

    Attributes
    ----------
    coef : ndarray of shape (p,) or (p, k)
        The coefficients. Zeros are true zeros, and a coefficient on a bound equals it.
    objective : float
        The value of the objective.
    gap : float
        The duality gap, as a share of the objective at zero.
    dual : ndarray
        The dual point behind the gap: the optimal residual, times any sample weights scaled to a mean of 1. For a
        scaled objective it is the residual over σ.
    sigma : float or None
        The noise σ of a scaled objective.
    intercept : float
        The intercept, which is 0 unless the problem has `fit_intercept`.

    Examples
    --------
    >>> from lassoproof import Problem, reference
    >>> solution = reference.solve(Problem([[1, 0], [0, 1]], [3, 1], lam=0.75))
    >>> solution.coef.round(9).tolist(), solution.intercept, solution.gap <= 1e-10
    ([1.5, 0.0], 0.0, True)
    """

    coef: Floats
    objective: float
    gap: float
    dual: Floats = field(repr=False)
    sigma: float | None = None
    intercept: float = 0.0


@dataclass(frozen=True, eq=False)
class Path:
    """Solutions on a grid of lams, a row for each.

    Attributes
    ----------
    lams : ndarray of shape (m,)
        The grid, in the order given.
    coefs : ndarray of shape (m, p) or (m, p, k)
        The coefficients.
    objectives : ndarray of shape (m,)
        The values of the objective.
    gaps : ndarray of shape (m,)
        The duality gaps, as shares of the objective at zero.
    intercepts : ndarray of shape (m,)
        The intercepts, which are zeros without `fit_intercept`.

    Examples
    --------
    >>> from lassoproof import fast
    >>> fast.path([[1, 0], [0, 1]], [3, 1], [1.0, 0.25]).coefs.round(9).tolist()
    [[1.0, 0.0], [2.5, 0.5]]
    """

    lams: Floats
    coefs: Floats
    objectives: Floats
    gaps: Floats
    intercepts: Floats
