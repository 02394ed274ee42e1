"""A `Problem` with options, at one lam or many."""

import math
from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from lassoproof.arrays import EPS, Design, Floats, Integers, dense_columns
from lassoproof.fast.losses.observations import LOSS_NAMES, Observations, residuals
from lassoproof.fast.objectives.continuation import lead_in
from lassoproof.fast.objectives.solved import Solved
from lassoproof.fast.objectives.verdict import MARGIN
from lassoproof.fast.working_set.composite_block import CompositeBlock, CompositeWorkingSet
from lassoproof.fast.working_set.passes import correlations
from lassoproof.problems.penalised import Problem


def runs(problem: Problem, lams: Floats, tol: float, init: Floats | None) -> Iterator[Solved]:
    """The solutions at falling lams, a run at a time. `init` is a warm start for the first."""
    fit, n = problem.data_fit, problem.n
    # The kernels' intercept is counted from the best one at b = 0.
    rows = Observations(
        LOSS_NAMES.index(problem.loss.name),
        fit.y.copy(),
        fit.weights,
        fit.null_predictor,
        fit.has_intercept,
        float(fit.scale),
    )
    X, shifts = _near_zero(problem) if fit.has_intercept else (problem.X, np.zeros(problem.p))
    theta, total_curvature = residuals(rows)
    block = CompositeBlock(X, rows, problem)
    solver = CompositeWorkingSet(X, block, correlations(X, theta[None])[0] if problem.l1_ratio else None)
    if not (init is not None and _start_from(solver, problem.at(lams[0]), init, shifts)):
        lead_in(solver, n * lams[0], fit.scale)

    for fits in solver.path(n * lams, MARGIN * tol * fit.scale):
        columns, coefs, (gaps, objectives, active) = fits.columns, fits.coefs[:, :-1], fits.measures.T
        intercepts = fit.null_intercept + (fits.coefs[:, -1] - coefs @ shifts[columns])
        blur = 4 * EPS * (abs(fit.null_intercept) + np.abs(coefs) @ np.abs(shifts[columns]))  # In each intercept.
        gaps = (gaps + blur**2 * total_curvature) / fit.scale
        yield Solved(columns, coefs, objectives / n, gaps, intercepts, active, fits.thetas)


def _near_zero(problem: Problem) -> tuple[Design, Floats]:
    """X, with a number taken from each column that is far from zero beside its spread, such as a year; and those.

    The intercept would cancel nearly all of such a column, and its digits too. A sparse one has few zeros to lose.
    """
    X, fit, shifts = problem.X, problem.data_fit, np.zeros(problem.p)
    row = int(np.argmax(fit.weights))
    far: Integers = np.flatnonzero((fit.n * fit.means**2 > 0.999 * fit.lengths**2) & (fit.means != 0))
    if not far.size:
        return X, shifts
    moved = dense_columns(X, far)
    shifts[far] = moved[row]
    if isinstance(X, np.ndarray):
        return X - shifts, shifts
    order = np.arange(problem.p)
    order[far] = problem.p + np.arange(len(far))
    return sp.hstack([X, sp.csc_array(moved - moved[row])], format="csc")[:, order], shifts


def _start_from(solver: CompositeWorkingSet, problem: Problem, coef: Floats, shifts: Floats) -> bool:
    """Begin at these coefficients, moved within their bounds, unless zero is better. Returns whether it did."""
    block, penalty, fit = solver.block, problem.penalty, problem.data_fit
    usable = (penalty.weights < math.inf)[penalty.index] & (fit.spreads > 0)
    coef = np.where(usable, np.clip(coef, problem.lower, problem.upper), 0.0)
    intercept = problem.best_intercept(coef)
    if not (
        math.isfinite(intercept)
        and problem.objective(coef, intercept) - problem.objective_floor < problem.objective_at_zero
    ):
        return False
    theta = residuals(block.rows._replace(offset=fit.predictor(coef, intercept)))[0]
    solver.hold(np.flatnonzero(penalty.norms(coef) if len(block.grouping.order) else coef), theta)
    block.point[:] = np.append(coef[block.columns], intercept - fit.null_intercept + shifts @ coef)
    return True
