"""The penalised problem, at one lam or many."""

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.fast.objectives import tall
from lassoproof.fast.objectives.verdict import MARGIN, judged
from lassoproof.fast.working_set.iterates import Iterate
from lassoproof.fast.working_set.outer_loop import WorkingSet
from lassoproof.problems.objective import Objective
from lassoproof.problems.penalised import Problem
from lassoproof.solution import Path, Solution


def solve_penalised(problem: Problem, tol: float, init: Floats | None) -> Solution:
    """The certified solution at the problem's lam."""
    n, scale = problem.n, problem.n * (problem.objective_at_zero or 1.0)
    if tall.pays(problem, problem.lam, 1):
        path = _empty_path(problem, np.array([problem.lam]))
        if tall.fill(problem, path, tol, init):
            coef = path.coefs[0]
            return Solution(coef, float(path.objectives[0]), float(path.gaps[0]), problem.y - problem.X @ coef)
    solver = WorkingSet(problem.X, problem.y, problem.penalty, problem.response_correlation)
    if init is not None:
        solver.start_from(init, n * problem.lam)
    fit = solver.solve(n * problem.lam, MARGIN * tol * scale)
    coef, dual = unpacked(problem, fit)
    if fit.gap <= tol * scale and (fit.active <= problem.max_active or _within_bound(problem, coef)):
        return Solution(coef, (fit.square / 2 + fit.n_lam * fit.penalty) / n, fit.gap / scale, dual)
    # Unpenalised groups and tiny lams need more precision than the kernels have.
    return judged(problem, coef, dual, tol)


def solve_path(problem: Problem, lams: Floats, tol: float, init: Floats | None) -> Path:
    """The certified solutions at falling lams. `init` is a warm start for the first."""
    path, n, scale = _empty_path(problem, lams), problem.n, problem.n * (problem.objective_at_zero or 1.0)
    done = tall.fill(problem, path, tol, init) if tall.pays(problem, lams[-1], len(lams)) else 0
    if done == len(lams):
        return path
    solver = WorkingSet(problem.X, problem.y, problem.penalty, problem.response_correlation)
    if (start := path.coefs[done - 1] if done else init) is not None:
        solver.start_from(start, n * lams[done])
    for fits in solver.path(n * lams[done:], MARGIN * tol * scale):
        rows = fits.write(path, done, n, scale)
        doubtful = ~(path.gaps[rows] <= tol) | (fits.measures[:, -1] > problem.max_active)
        for row in (np.flatnonzero(doubtful) + done).tolist():
            if not (path.gaps[row] <= tol and _within_bound(problem, path.coefs[row])):
                fit = fits.one(row - done, n * lams[row], problem.p)
                solution = judged(problem.at(lams[row]), *unpacked(problem, fit), tol)
                path.coefs[row], path.objectives[row], path.gaps[row] = solution.coef, solution.objective, solution.gap
        done = rows.stop
    return path


def unpacked(problem: Objective, fit: Iterate) -> tuple[Floats, Floats]:
    """The coefficients and the dual point, in the problem's shapes."""
    if problem.y.ndim == 1:
        return fit.coef[:, 0], fit.theta
    return fit.coef, fit.theta.reshape(-1, problem.n).T


def _empty_path(problem: Problem, lams: Floats) -> Path:
    return Path(lams, np.empty((len(lams), *problem.coef_shape)), *np.zeros((3, len(lams))))


def _within_bound(problem: Problem, coef: Floats) -> bool:
    """The kernels count each column of a Lasso apart, which may be more than its groups."""
    return bool(np.count_nonzero(problem.penalty.norms(coef)) <= problem.max_active)
