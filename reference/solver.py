"""Solve in CVXPY, polish, certify, and raise if the certificate fails."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from lassoproof import (
    ConstrainedProblem,
    NotCertifiedError,
    Objective,
    Problem,
    ScaledProblem,
    ScoreProblem,
    Solution,
    TooLargeError,
    certify,
    reduce_support,
)
from lassoproof.arrays import Floats
from lassoproof.reference.models import constrained, penalised, scaled, score, with_options
from lassoproof.reference.polish.candidates import polished, refined
from lassoproof.validation import require_known

#: No answer has a larger gap.
TOLERANCE = 1e-10
#: The polish stops at this gap.
TARGET = 1e-12
#: The polish holds the design dense, and Newton's method a square matrix over the active coefficients.
MAX_COEFFICIENTS, MAX_ENTRIES = 6_000, 15_000_000

MODELS: dict[type[Objective], Callable[[Any], Floats]] = {
    Problem: penalised.minimise,
    ConstrainedProblem: constrained.minimise,
    ScaledProblem: scaled.minimise,
    ScoreProblem: score.minimise,
}


def accepts(problem: Objective) -> bool:
    """Whether a problem is small enough for the reference.

    Parameters
    ----------
    problem : Objective

    Returns
    -------
    bool
        True if p·k ≤ 6,000 and n·k × p·k ≤ 15 million, for k responses.

    Examples
    --------
    >>> from lassoproof import Problem, reference
    >>> reference.accepts(Problem([[1, 0], [0, 1]], [3, 1], lam=0.5))
    True
    """
    coefficients = math.prod(problem.coef_shape)
    return coefficients <= MAX_COEFFICIENTS and problem.y.size * coefficients <= MAX_ENTRIES


def solve(problem: Objective) -> Solution:
    """Solve a problem of any kind in CVXPY, polish the answer, and prove it.

    Parameters
    ----------
    problem : Problem, ConstrainedProblem, ScaledProblem or ScoreProblem

    Returns
    -------
    Solution
        It has a gap of at most 1e-10, true zeros, and at most `problem.max_active` active groups.

    Raises
    ------
    TooLargeError
        Unless `accepts(problem)`.
    NotCertifiedError
        If float64 cannot reach that gap, as it may not outside `problem.in_guaranteed_domain()`.
    NoOptimumError
        If the objective falls for ever.

    Examples
    --------
    >>> from lassoproof import Problem, reference
    >>> reference.solve(Problem([[1, 0], [0, 1]], [3, -3], lam=0.5, positive=True)).coef.round(9).tolist()
    [2.0, 0.0]
    """
    require_known(problem, MODELS)
    if not accepts(problem):
        raise TooLargeError(
            f"a design of {problem.y.size:,} × {math.prod(problem.coef_shape):,} is too large for the reference, "
            f"which takes {MAX_COEFFICIENTS:,} coefficients and {MAX_ENTRIES:,} entries. "
            "Use fast.solve, which is certified too"
        )
    if isinstance(problem, Problem) and problem.options:
        problem.require_optimum()
        return finish_with_options(problem, with_options.minimise(problem))
    return finish(problem, MODELS[type(problem)](problem))


def finish(problem: Objective, start: Floats) -> Solution:
    """Polish any start to a certified optimum."""
    best = None
    with np.errstate(all="ignore"):  # Powers over- and underflow harmlessly at extreme q.
        for flat, dual in polished(problem, start):
            if not (np.isfinite(flat).all() and np.isfinite(dual).all()):
                continue
            coef = reduce_support(problem, flat.reshape(problem.coef_shape)) + 0.0  # Adding zero turns −0 into 0.
            proof = certify(problem, coef, dual.reshape(problem.y.shape), tol=TARGET)
            if best is None or proof.gap < best.gap:
                sigma = problem.residual_loss(problem.residual(coef)) if problem.scaled else None
                best = Solution(coef, proof.objective, proof.gap, proof.dual, sigma)
            if best.gap <= TARGET:
                break
    return _within_tolerance(problem, best)


def finish_with_options(problem: Problem, start: Floats) -> Solution:
    """Likewise for a problem with options."""
    best = None
    with np.errstate(all="ignore"):
        for coef, dual in refined(problem, start):
            coef = reduce_support(problem, coef) + 0.0
            intercept = problem.best_intercept(coef)
            proof = certify(problem, coef, dual, intercept=intercept, tol=TARGET)
            if best is None or proof.gap < best.gap:
                best = Solution(coef, proof.objective, proof.gap, proof.dual, None, intercept)
            if best.gap <= TARGET:
                break
    return _within_tolerance(problem, best)


def _within_tolerance(problem: Objective, best: Solution | None) -> Solution:
    if best is None or best.gap > TOLERANCE:
        raise NotCertifiedError(
            f"the reference proved a gap of only {best.gap if best else math.inf:.1e}, not {TOLERANCE:g}, on "
            f"{problem}. Nearly dependent columns or a tiny lam can put that beyond float64: "
            "drop such columns, or raise lam"
        )
    return best
