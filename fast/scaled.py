"""The scaled Lasso: the Lasso at the level where lam = lam0·σ, with σ = ‖y − Xb‖/√n."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.fast.fits import Fit
from lassoproof.fast.secant import MAX_STEPS, Secant, mix
from lassoproof.fast.verdict import MARGIN


class ScaledFit(NamedTuple):
    coef: Floats
    residual: Floats
    dual: Floats
    gap: float  # Over the objective at zero.


def search_scale(solve: Callable[[float, float], Fit], y: Floats, lam0: float, tol: float) -> ScaledFit:
    """Minimise ‖y − Xb‖ + rate·‖b‖₁, which is √n times the objective, given `solve(level, tol)` for the Lasso.

    The fixed point is level = rate·‖r‖. Between the knots of the path ‖r‖² is linear in level², so that is searched.
    """
    n, size = len(y), math.sqrt(y @ y)
    rate, search = math.sqrt(n) * lam0, Secant()
    level = rate * size
    for _ in range(MAX_STEPS):
        fit = solve(level, MARGIN**3 * tol * size * (level / rate if level else tol * size))
        # This objective feels at first order an infeasible θ, or an error in a residual that is nearly zero.
        if (level and 1 - fit.shrink > MARGIN**3 * tol) or fit.gap > MARGIN * tol * size * math.sqrt(fit.square):
            fit = solve(level, 0.0)
        theta = fit.theta[:n]
        spread = math.sqrt(theta @ theta)
        # θ over this is feasible: it is within the unit ball, and its correlations are within `rate`.
        divisor = max(level / rate if level else 0.0, spread) or 1.0
        lower = fit.shrink * float(theta @ y) / divisor
        dual = theta * (math.sqrt(n) / divisor)
        gap = math.sqrt(fit.square) + rate * fit.penalty - lower
        answer = ScaledFit(fit.coef[:, 0], theta, dual, (abs(gap) + fit.gap / divisor) / (size or 1.0))
        value = level**2 - (rate * spread) ** 2
        if not level or not gap > MARGIN * tol * size or not abs(value) > 1e-14 * level**2:
            break
        search.add(level**2, value, fit)
        if search.low and search.high:
            if search.high.x - search.low.x <= 1e-15 * search.high.x:
                break
            level = math.sqrt(search.inside(search.low.x, search.high.x))
        elif len(search.points) == 1 or search.low:
            level = rate * spread
        elif (root := search.root()) > level**2 / 16:
            level = math.sqrt(min(root, (rate * spread) ** 2))
        else:  # The root may be at zero, where the fit interpolates: follow this piece of the path to its end.
            before = search.points[-2].fit
            end = mix(fit, before, level / (level - before.level))
            coef = np.where(np.abs(end.coef) > 1e-13 * np.abs(fit.coef), end.coef, 0.0)[:, 0]
            gap = float(np.linalg.norm(end.theta[:n]) + rate * np.abs(coef).sum()) - lower
            if gap <= MARGIN * tol * size:
                return ScaledFit(coef, np.zeros(n), dual, math.inf)
            level = min(level / 4, rate * spread)
    return answer
