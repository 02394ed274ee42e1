"""The constrained form: the penalised solution at the lam where its penalty equals the radius."""

import math

import numpy as np

from lassoproof.fast.objectives.secant import MAX_STEPS, Secant, crossing
from lassoproof.fast.working_set.iterates import Iterate
from lassoproof.fast.working_set.outer_loop import WorkingSet
from lassoproof.problems.constrained import ConstrainedProblem


def search_radius(solver: WorkingSet, problem: ConstrainedProblem, tol: float) -> Iterate:
    """The fit whose penalty is the radius or, if the constraint is slack, least squares. `tol` is absolute."""
    radius, search = problem.radius, Secant()
    n_lam = top = problem.n * problem.lam_max
    for _ in range(MAX_STEPS):
        fit = solver.solve(n_lam, tol / 2)
        spare = radius - fit.penalty
        if n_lam == 0 and spare >= 0:
            return fit
        # Scaling the penalised groups onto the boundary moves the fit by at most this, and the gap by its square.
        move = abs(spare) * float((problem.column_norms @ np.abs(fit.coef)).sum()) / (fit.penalty or 1.0)
        if not abs(spare) > 1e-12 * radius or (0 < move < 1e-2 * math.sqrt(tol) and 1e3 * abs(spare) < radius):
            return _scaled(fit, problem, radius / fit.penalty if fit.penalty > 0 else 1.0)
        search.add(n_lam, spare, fit)
        low, high = search.low, search.high
        if low and high:
            if high.x * high.value <= 1e-3 * tol:  # The unused radius is worth no more than this.
                return high.fit
            # The ends' mix is within this of the optimum, since each end is optimal at its own lam.
            if (high.x - low.x) * min(-low.value, high.value) <= 1e-6 * tol or high.x - low.x <= 1e-15 * high.x:
                fit = crossing(low, high)
                break
            n_lam = search.inside(low.x, high.x)
        elif low:  # Rounding put lam_max too low.
            n_lam = 2 * n_lam or float(np.linalg.norm(problem.y))
        elif n_lam < 1e-7 * top:
            n_lam = 0.0
        else:
            root = search.root()
            n_lam = root if n_lam / 4 < root < n_lam else n_lam / 4
    size = problem.penalty.value(fit.coef)
    return _scaled(fit, problem, radius / size if size > radius else 1.0)


def _scaled(fit: Iterate, problem: ConstrainedProblem, factor: float) -> Iterate:
    fit.coef[problem.penalty.weights[problem.penalty.index] > 0] *= factor
    return fit
