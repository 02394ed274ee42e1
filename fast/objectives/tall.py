"""A tall X, replaced by the p × p Cholesky factor of XᵀX. The two problems differ by a constant, and by rounding."""

import math
from collections.abc import Iterator

import numpy as np

from lassoproof.arrays import EPS, Floats
from lassoproof.fast.objectives.solved import Solved
from lassoproof.fast.objectives.verdict import MARGIN
from lassoproof.fast.working_set.outer_loop import WorkingSet
from lassoproof.problems.penalised import Problem


def pays(problem: Problem, least_lam: float, count: int) -> bool:
    """Whether forming XᵀX, which costs about p/15 passes over X, is likely to save more than that."""
    n, p, penalty = problem.n, problem.p, problem.penalty
    if n < 2 * p or n * p < 1 << 15 or p > 600 + 30 * count or not isinstance(problem.X, np.ndarray):
        return False
    violators = penalty.finest.dual_norms(problem.response_correlation) > n * penalty.finest.thresholds(least_lam)
    return bool(violators.mean() >= 0.25)


def runs(problem: Problem, lams: Floats, tol: float, init: Floats | None) -> Iterator[Solved]:
    """The solutions at falling lams, as far as the rounding in XᵀX lets them be certified."""
    from scipy.linalg import lapack, solve_triangular

    X, y, n = np.asarray(problem.X), problem.y, problem.n
    with np.errstate(all="ignore"):
        gram, correlation = X.T @ X, problem.response_correlation
        norms = np.sqrt(np.diagonal(gram))
        try:  # SciPy's would wake a second pool of BLAS threads, to spin against NumPy's.
            unit = np.linalg.cholesky(gram / norms / norms[:, None]).T
        except np.linalg.LinAlgError:
            return
    if not (np.isfinite(unit).all() and lapack.dtrcon(unit)[0] > 1e-6):
        return
    R = unit * norms
    response, square = solve_triangular(R, correlation, trans="T"), float(np.vdot(y, y))
    constant, scale = square - float(np.vdot(response, response)), square / 2 or n
    solver, done = WorkingSet(R, response, problem.penalty, None), 0
    if init is not None:
        solver.start_from(init, n * lams[0])
    for fits in solver.path(n * lams, MARGIN * tol * scale):
        run = Solved.of_iterates(fits, lams[done:], n, scale)
        # Each entry of XᵀX and Xᵀy is off by about √n·ε times its columns' norms.
        reach = math.sqrt(square) + np.abs(fits.coefs) @ np.repeat(norms[fits.columns], problem.penalty.responses)
        gaps = run.gaps + (2 + math.sqrt(n)) * EPS * reach**2 / scale
        objectives = np.maximum(run.objectives + constant / (2 * n), 0.0)
        certified = (*(gaps <= tol).tolist(), False).index(False)
        if certified:
            yield run._replace(objectives=objectives, gaps=gaps, thetas=run.thetas[:, :0]).rows(0, certified)
        if certified < len(gaps):
            return
        done += certified
