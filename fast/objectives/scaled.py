"""The scaled Lasso: the Lasso at lam = lam0·σ, with σ = ‖y − Xb‖/√n."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.fast.objectives.secant import MAX_STEPS, Secant, mix
from lassoproof.fast.objectives.verdict import MARGIN
from lassoproof.fast.working_set.iterates import Iterate


class ScaledFit(NamedTuple):
    coef: Floats
    residual: Floats
    dual: Floats
    gap: float  # Over the objective at zero.


def search_scale(solve: Callable[[float, float], Iterate], y: Floats, lam0: float, tol: float) -> ScaledFit:
    """Minimise ‖y − Xb‖ + rate·‖b‖₁, which is √n times the objective, given `solve(n_lam, tol)` for the Lasso.

    The fixed point is n_lam = rate·‖r‖. Between the knots of the path ‖r‖² is linear in n_lam², so that is searched.
    """
    n, size = len(y), math.sqrt(y @ y)
    rate, search = math.sqrt(n) * lam0, Secant()
    n_lam = rate * size
    for _ in range(MAX_STEPS):
        fit = solve(n_lam, MARGIN**3 * tol * size * (n_lam / rate if n_lam else tol * size))
        # This objective feels at first order an infeasible θ, or an error in a residual that is nearly zero.
        if (n_lam and 1 - fit.shrink > MARGIN**3 * tol) or fit.gap > MARGIN * tol * size * math.sqrt(fit.square):
            fit = solve(n_lam, 0.0)
        theta = fit.theta[:n]
        spread = math.sqrt(theta @ theta)
        # θ over this is feasible: it is within the unit ball, and its correlations are within `rate`.
        divisor = max(n_lam / rate if n_lam else 0.0, spread) or 1.0
        lower = fit.shrink * float(theta @ y) / divisor
        dual = theta * (math.sqrt(n) / divisor)
        gap = math.sqrt(fit.square) + rate * fit.penalty - lower
        answer = ScaledFit(fit.coef[:, 0], theta, dual, (abs(gap) + fit.gap / divisor) / (size or 1.0))
        value = n_lam**2 - (rate * spread) ** 2
        if not n_lam or not gap > MARGIN * tol * size or not abs(value) > 1e-14 * n_lam**2:
            break
        search.add(n_lam**2, value, fit)
        if search.low and search.high:
            if search.high.x - search.low.x <= 1e-15 * search.high.x:
                break
            n_lam = math.sqrt(search.inside(search.low.x, search.high.x))
        elif len(search.points) == 1 or search.low:
            n_lam = rate * spread
        elif (root := search.root()) > n_lam**2 / 16:
            n_lam = math.sqrt(min(root, (rate * spread) ** 2))
        else:  # The root may be at zero, where the fit interpolates: follow this piece of the path to its end.
            before = search.points[-2].fit
            end = mix(fit, before, n_lam / (n_lam - before.n_lam))
            coef = np.where(np.abs(end.coef) > 1e-13 * np.abs(fit.coef), end.coef, 0.0)[:, 0]
            gap = float(np.linalg.norm(end.theta[:n]) + rate * np.abs(coef).sum()) - lower
            if gap <= MARGIN * tol * size:
                return ScaledFit(coef, np.zeros(n), dual, math.inf)
            n_lam = min(n_lam / 4, rate * spread)
    return answer
