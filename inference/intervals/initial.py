"""The fit that `debias` corrects, with its lam chosen from the data. X is standardised and has no intercept."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.linalg
from scipy import special

from lassoproof import Penalty, Problem, ScaledProblem, fast
from lassoproof.arrays import Booleans, Floats, length
from lassoproof.inference.freedom import degrees_of_freedom

MOST_FREEDOM = 0.75  # a fit that uses a larger share of the degrees of freedom gives no intervals
_ROUNDS = 8  # of freeing strong columns; the fit is usable after any of them

Solve = Callable[[Floats, Floats, Penalty], tuple[Floats, float]]  # the coefficients and their degrees of freedom


@dataclass(frozen=True, eq=False)
class InitialFit:
    coef: Floats
    residual: Floats
    nu: float
    free: Booleans  # the columns that were left unpenalised
    free_basis: Floats  # orthonormal columns that span them

    @property
    def active(self) -> Booleans:
        return np.asarray((self.coef != 0) | self.free)

    @property
    def adjustment(self) -> float:
        """1 − ν/n, in the model that is left once the free columns are projected out."""
        n = len(self.residual)
        return (n - self.nu) / (n - int(self.free.sum()))

    @property
    def sigma(self) -> float:
        """The noise that a de-biased estimate sees: that of y, and the error of the penalised part of the fit."""
        return length(self.residual) / (math.sqrt(len(self.residual) - self.free.sum()) * self.adjustment)


def lam0_selecting(count: float, n: int, p: int) -> float:
    """The scaled Lasso's lam at which about `count` of p independent columns enter a regression on pure noise."""
    return float(-special.ndtri(min(count / p, 0.5) / 2) / math.sqrt(n))


def default_lam0(n: int, p: int) -> float:
    """√(log p / n), or more where that would let noise take over a fifth of the degrees of freedom."""
    return max(math.sqrt(math.log(p) / n), lam0_selecting(n / 5, n, p))


def fit_at(X: Floats, y: Floats, lam: float, penalty: Penalty, free: Booleans) -> InitialFit:
    """The ℓ1-ℓq fit at a given lam, with no penalty on the `free` columns."""

    def solve(X: Floats, y: Floats, penalty: Penalty) -> tuple[Floats, float]:
        problem = Problem(X, y, lam, q=penalty.q, groups=penalty.index)
        coef = fast.solve(problem).coef
        return coef, degrees_of_freedom(problem, coef)

    return _beside(X, y, penalty, free, solve, rescale=False)


def relaxed_fit(X: Floats, y: Floats, penalty: Penalty, free: Booleans) -> InitialFit:
    """The scaled fit, repeated with no penalty on the columns that are significant beyond doubt, nor on `free` ones.

    Shrinking large coefficients leaves signal in the residual, which widens every interval and draws in false columns.
    """
    n, p = X.shape
    lam0 = default_lam0(n, len(penalty.finest.labels))
    for _ in range(_ROUNDS):
        fit = _beside(X, y, penalty, free, partial(_scaled_solve, lam0=lam0), rescale=True)
        active = np.flatnonzero(fit.active)
        if len(active) > MOST_FREEDOM * n:
            break
        inverse = np.linalg.pinv(X[:, active])
        stderr = np.linalg.norm(inverse, axis=1) * length(fit.residual) / math.sqrt(n - fit.nu)
        strong = active[np.abs(inverse @ y) > math.sqrt(2 * math.log(p)) * stderr]
        if free[strong].all():
            break
        free = free.copy()
        free[strong] = True
    return fit


def _beside(X: Floats, y: Floats, penalty: Penalty, free: Booleans, solve: Solve, *, rescale: bool) -> InitialFit:
    """Solve for what the `free` columns leave of y and of the other columns, which `rescale` standardises again."""
    n, p = X.shape
    basis = scipy.linalg.orth(X[:, free])
    rest = X - basis @ (basis.T @ X)
    spread = np.linalg.norm(rest, axis=0) / math.sqrt(n)
    left = spread > 1e-7  # not the free columns, nor any that they span
    coef, nu = np.zeros(p), 0.0
    if left.any():
        scale, smaller = spread[left] if rescale else 1.0, Penalty(int(left.sum()), penalty.q, penalty.index[left])
        scaled, nu = solve(rest[:, left] / scale, y - basis @ (basis.T @ y), smaller)
        coef[left] = scaled / scale
    coef[free] = np.linalg.lstsq(X[:, free], y - X @ coef)[0]
    return InitialFit(coef, y - X @ coef, nu + int(free.sum()), free, basis)


def _scaled_solve(X: Floats, y: Floats, penalty: Penalty, lam0: float) -> tuple[Floats, float]:
    """The fit at lam = lam0 ‖y − Xb‖/√n. At q = 2, a group of noise of any size enters as often as a column does."""
    if penalty.is_lasso:
        coef = fast.solve(ScaledProblem(X, y, lam0)).coef
        return coef, float(np.count_nonzero(coef))
    n, sizes = len(y), penalty.sizes
    weights = penalty.weights * np.sqrt(special.chdtri(sizes, special.chdtrc(1, n * lam0**2)) / (sizes * n)) / lam0
    problem = Problem(X, y, 0.0, q=penalty.q, groups=penalty.index, weights=weights)
    coef, sigma, least = np.zeros(X.shape[1]), length(y) / math.sqrt(n), 1e-4 * length(y) / math.sqrt(n)
    while True:  # sigma falls by at least 0.1% a round
        problem = problem.at(lam0 * sigma)
        coef = fast.solve(problem, init=coef).coef
        previous, sigma = sigma, length(y - X @ coef) / math.sqrt(n)
        if sigma >= 0.999 * previous or sigma < least:
            return coef, degrees_of_freedom(problem, coef)
