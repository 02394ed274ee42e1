"""A tall X, replaced by the p × p Cholesky factor of XᵀX. The two problems differ by a constant, and by rounding."""

import math

import numpy as np

from lassoproof.arrays import EPS, Floats
from lassoproof.fast.objectives.verdict import MARGIN
from lassoproof.fast.working_set.outer_loop import WorkingSet
from lassoproof.problems.penalised import Problem
from lassoproof.solution import Path


def pays(problem: Problem, least_lam: float, count: int) -> bool:
    """Whether forming XᵀX, which costs about p/15 passes over X, is likely to save more than that."""
    n, p, penalty = problem.n, problem.p, problem.penalty
    if n < 2 * p or n * p < 1 << 15 or p > 600 + 30 * count or not isinstance(problem.X, np.ndarray):
        return False
    violators = penalty.finest.dual_norms(problem.response_correlation) > n * penalty.finest.thresholds(least_lam)
    return bool(violators.mean() >= 0.25)


def fill(problem: Problem, path: Path, tol: float, init: Floats | None) -> int:
    """Fill in the path's rows as far as the rounding in XᵀX lets them be certified, and return how many that is."""
    from scipy.linalg import lapack, solve_triangular

    X, y, n = np.asarray(problem.X), problem.y, problem.n
    with np.errstate(all="ignore"):
        gram, correlation = X.T @ X, problem.response_correlation
        norms = np.sqrt(np.diagonal(gram))
        try:  # SciPy's would wake a second pool of BLAS threads, to spin against NumPy's.
            unit = np.linalg.cholesky(gram / norms / norms[:, None]).T
        except np.linalg.LinAlgError:
            return 0
    if not (np.isfinite(unit).all() and lapack.dtrcon(unit)[0] > 1e-6):
        return 0
    R = unit * norms
    response, square = solve_triangular(R, correlation, trans="T"), float(np.vdot(y, y))
    constant, scale = square - float(np.vdot(response, response)), square / 2 or n
    solver, done = WorkingSet(R, response, problem.penalty, None), 0
    if init is not None:
        solver.start_from(init, n * path.lams[0])
    for fits in solver.path(n * path.lams, MARGIN * tol * scale):
        rows = fits.write(path, done, n, scale)
        path.objectives[rows] = np.maximum(path.objectives[rows] + constant / (2 * n), 0.0)
        # Each entry of XᵀX and Xᵀy is off by about √n·ε times its columns' norms.
        reach = math.sqrt(square) + np.abs(fits.coefs) @ np.repeat(norms[fits.columns], problem.penalty.responses)
        path.gaps[rows] += (2 + math.sqrt(n)) * EPS * reach**2 / scale
        if not (certified := path.gaps[rows] <= tol).all():
            return done + int(np.argmin(certified))
        done = rows.stop
    return done
