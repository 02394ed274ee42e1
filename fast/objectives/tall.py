"""A tall X, replaced by the p × p Cholesky factor of XᵀX. The two problems differ by a constant, and by rounding."""

import math
from collections.abc import Iterator

import numpy as np

from lassoproof.arrays import EPS, Floats
from lassoproof.fast.objectives.solved import Route, Solved
from lassoproof.problems.penalised import Problem
from lassoproof.validation import LARGEST_SCALE, SMALLEST_SCALE


def pays(problem: Problem, least_lam: float, count: int) -> bool:
    """Whether forming XᵀX, which costs about p/15 passes over X, is likely to save more than that."""
    n, p, penalty = problem.n, problem.p, problem.penalty
    if n < 2 * p or n * p < 1 << 15 or p > 600 + 30 * count or not isinstance(problem.X, np.ndarray):
        return False
    limits = n * penalty.finest.thresholds(least_lam * problem.l1_ratio)
    violators = penalty.finest.dual_norms(problem.response_correlation) > limits
    return bool(violators.mean() >= 0.25)


def runs(problem: Problem, lams: Floats, tol: float, init: Floats | None, route: Route) -> Iterator[Solved]:
    """The solutions at falling lams, as far as the rounding in XᵀX lets them be certified.

    `route` solves the small problem.
    """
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
    constant, scale, share = square - float(np.vdot(response, response)), square / 2 or n, math.sqrt(problem.p / n)
    if not SMALLEST_SCALE < share * np.abs(response).max() < LARGEST_SCALE:
        return
    small = problem.with_rows(share * R, share * response)  # With p rows for n, that factor keeps lam the same.
    ratio = n * small.objective_at_zero / scale
    for run in route(small, lams, tol / ratio, init):
        # Each entry of XᵀX and Xᵀy is off by about √n·ε times its columns' norms.
        reach = math.sqrt(square) + np.abs(run.coefs) @ np.repeat(norms[run.columns], problem.penalty.responses)
        gaps = ratio * run.gaps + (2 + math.sqrt(n)) * EPS * reach**2 / scale
        objectives = np.maximum(run.objectives + constant / (2 * n), 0.0)
        certified = (*(gaps <= tol).tolist(), False).index(False)
        if certified:
            yield run._replace(objectives=objectives, gaps=gaps, thetas=run.thetas[:, :0]).rows(0, certified)
        if certified < len(gaps):
            return
