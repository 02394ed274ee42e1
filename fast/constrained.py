"""The constrained form: the penalised solution at the level where its penalty equals the radius."""

import math

import numpy as np

from lassoproof.constrained import ConstrainedProblem
from lassoproof.fast.fits import Fit
from lassoproof.fast.secant import MAX_STEPS, Secant, crossing
from lassoproof.fast.working_set import Solver


def search_radius(solver: Solver, problem: ConstrainedProblem, tol: float) -> Fit:
    """The fit whose penalty is the radius or, if the constraint is slack, least squares. `tol` is absolute."""
    radius, search = problem.radius, Secant()
    level = top = problem.n * problem.lam_max
    for _ in range(MAX_STEPS):
        fit = solver.solve(level, tol / 2)
        spare = radius - fit.penalty
        if level == 0 and spare >= 0:
            return fit
        # Scaling the penalised groups onto the boundary moves the fit by at most this, and the gap by its square.
        move = abs(spare) * float((problem.column_norms @ np.abs(fit.coef)).sum()) / (fit.penalty or 1.0)
        if not abs(spare) > 1e-12 * radius or (0 < move < 1e-2 * math.sqrt(tol) and 1e3 * abs(spare) < radius):
            return _scaled(fit, problem, radius / fit.penalty if fit.penalty > 0 else 1.0)
        search.add(level, spare, fit)
        low, high = search.low, search.high
        if low and high:
            if high.x * high.value <= 1e-3 * tol:  # The unused radius is worth no more than this.
                return high.fit
            # The ends' mix is within this of the optimum, since each end is optimal at its own level.
            if (high.x - low.x) * min(-low.value, high.value) <= 1e-6 * tol or high.x - low.x <= 1e-15 * high.x:
                fit = crossing(low, high)
                break
            level = search.inside(low.x, high.x)
        elif low:  # Rounding put lam_max too low.
            level = 2 * level or float(np.linalg.norm(problem.y))
        elif level < 1e-7 * top:
            level = 0.0
        else:
            root = search.root()
            level = root if level / 4 < root < level else level / 4
    size = problem.penalty.value(fit.coef)
    return _scaled(fit, problem, radius / size if size > radius else 1.0)


def _scaled(fit: Fit, problem: ConstrainedProblem, factor: float) -> Fit:
    fit.coef[problem.penalty.weights[problem.penalty.index] > 0] *= factor
    return fit
