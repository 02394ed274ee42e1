"""The fit that `debias` corrects, with its lam chosen from the data. X is standardised and has no intercept."""

import math
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from scipy import special

from lassoproof import Penalty, Problem, ScaledProblem, fast
from lassoproof.arrays import Booleans, Floats, length
from lassoproof.inference.freedom import degrees_of_freedom

MOST_FREEDOM = 0.75  # a fit that uses a larger share of the degrees of freedom gives no intervals
_ROUNDS = 8  # of freeing strong columns; the fit is usable after any of them


@dataclass(frozen=True, eq=False)
class InitialFit:
    coef: Floats
    residual: Floats
    nu: float
    #: The columns that were left unpenalised.
    free: Booleans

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


def fit_at(X: Floats, y: Floats, lam: float, penalty: Penalty) -> InitialFit:
    """The ℓ1-ℓq fit at a given lam."""
    problem = Problem(X, y, lam, q=penalty.q, groups=penalty.index)
    coef = fast.solve(problem).coef
    return InitialFit(coef, y - X @ coef, degrees_of_freedom(problem, coef), np.zeros(len(coef), dtype=bool))


def scaled_group_fit(X: Floats, y: Floats, penalty: Penalty) -> InitialFit:
    """The ℓ1-ℓq fit at lam = lam0 ‖y − Xb‖/√n. At q = 2 a group of noise passes lam0 as often as a column does."""
    n, size = len(y), float(penalty.sizes.mean())
    chance = float(special.chdtrc(1, n * default_lam0(n, len(penalty.labels)) ** 2))
    lam0 = math.sqrt(special.chdtri(size, chance) / (size * n))
    sigma, least = length(y) / math.sqrt(n), 1e-4 * length(y) / math.sqrt(n)
    while True:  # sigma falls by at least 1% a round
        fit = fit_at(X, y, lam0 * sigma, penalty)
        previous, sigma = sigma, length(fit.residual) / math.sqrt(n)
        if sigma >= 0.99 * previous or sigma < least:
            return fit


def relaxed_fit(X: Floats, y: Floats) -> InitialFit:
    """The scaled Lasso, repeated with no penalty on the columns that are significant beyond doubt.

    Shrinking large coefficients leaves signal in the residual, which widens every interval and draws in false columns.
    """
    n, p = X.shape
    free = np.zeros(p, dtype=bool)
    for _ in range(_ROUNDS):
        fit = _scaled_fit(X, y, free)
        active = np.flatnonzero((fit.coef != 0) | free)
        if fit.nu > MOST_FREEDOM * n:
            break
        inverse = np.linalg.pinv(X[:, active])
        stderr = np.linalg.norm(inverse, axis=1) * length(fit.residual) / math.sqrt(n - fit.nu)
        strong = active[np.abs(inverse @ y) > math.sqrt(2 * math.log(p)) * stderr]
        if free[strong].all():
            break
        free = free.copy()
        free[strong] = True
    return fit


def _scaled_fit(X: Floats, y: Floats, free: Booleans) -> InitialFit:
    """The scaled Lasso on what the `free` columns leave of y and of the other columns, standardised again."""
    n, p = X.shape
    basis = scipy.linalg.qr(X[:, free], mode="economic")[0]
    rest = X - basis @ (basis.T @ X)
    scale = np.linalg.norm(rest, axis=0) / math.sqrt(n)
    scale[scale < 1e-7] = math.inf  # the free columns, and any that they span
    solution = fast.solve(ScaledProblem(rest / scale, y - basis @ (basis.T @ y), default_lam0(n, p)))
    coef = solution.coef / scale
    coef[free] = np.linalg.lstsq(X[:, free], y - X @ coef)[0]
    return InitialFit(coef, y - X @ coef, float(np.count_nonzero((coef != 0) | free)), free)
