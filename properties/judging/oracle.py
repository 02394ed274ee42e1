"""The reference's solution of a problem, on a working set of columns where X is wide."""

from functools import lru_cache

import numpy as np

from lassoproof import NoOptimumError, NotCertifiedError, Objective, ScoreProblem, Solution, TooLargeError, certify
from lassoproof.properties.options import is_plain
from lassoproof.properties.posing import instance_of, problems_of, with_columns

#: The gap at which a solution counts as exact.
EXACT = 1e-10
#: Past this many entries of X, times the responses, the reference is too slow to be asked again and again.
MAX_ENTRIES = 400_000
WORKING_COLUMNS, ROUNDS = 150, 12


@lru_cache(maxsize=16)
def optimum(problem: Objective) -> Solution | None:
    """The best point that the reference can afford, with its certified gap, or None where it has none to give."""
    try:
        return (
            _reference(problem)
            if problem.p <= 2 * WORKING_COLUMNS or not is_plain(instance_of(problem))
            else _on_working_sets(problem)
        )
    except (NoOptimumError, NotCertifiedError, TooLargeError):
        return None


def _reference(problem: Objective) -> Solution:
    if problem.y.size * problem.p * problem.penalty.responses > MAX_ENTRIES:
        raise TooLargeError
    from lassoproof import reference  # CVXPY is slow to import, and the certificate alone passes most answers.

    return reference.solve(problem)


def _on_working_sets(problem: Objective) -> Solution | None:
    """Solve on the active groups and those most correlated with the residual, until that solves the whole problem."""
    penalty, solution = problem.penalty, None
    kept = penalty.weights == 0
    if isinstance(problem, ScoreProblem):
        kept[problem.j] = True
    for _ in range(ROUNDS):
        theta = problem.with_multipliers(solution.dual if solution else problem.y)
        correlation = np.asarray(problem.dual_design.T @ theta)
        order = np.argsort(-penalty.dual_norms(correlation) / np.where(kept, np.inf, penalty.weights), kind="stable")
        working = kept.copy()
        working[order[: np.searchsorted(np.cumsum(penalty.sizes[order]), WORKING_COLUMNS) + 1]] = True
        columns = np.flatnonzero(working[penalty.index])
        try:
            part = _reference(problems_of(with_columns(instance_of(problem), columns))[0])
        except TooLargeError:
            break
        coef = np.zeros(problem.coef_shape)
        coef[columns] = part.coef
        proof = certify(problem, coef, part.dual, tol=EXACT)
        solution = Solution(coef, proof.objective, proof.gap, part.dual)
        if proof.gap <= EXACT:
            break
        kept |= penalty.norms(coef) > 0
    return solution
