"""Which solver takes a `Problem`, and the last word on what it finds."""

from collections.abc import Iterator

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.errors import NotCertifiedError
from lassoproof.fast.objectives import penalised, reweighted, with_options
from lassoproof.fast.objectives.solved import Solved
from lassoproof.fast.objectives.verdict import judged, within_bound
from lassoproof.problems.penalised import Problem
from lassoproof.solution import Solution


def certified_runs(problem: Problem, lams: Floats, tol: float, init: Floats | None) -> Iterator[Solved]:
    """The certified solutions at falling lams, a run at a time. `init` is a warm start for the first."""
    done, most = 0, problem.max_active
    for run in _runs(problem, lams, tol, init):
        if run.gaps.max() <= tol and run.active.max() <= most:
            yield run
        else:
            for row, lam in enumerate(lams[done : done + len(run.gaps)].tolist()):
                one = run.rows(row, row + 1)
                proven = one.gaps[0] <= tol and (one.active[0] <= most or within_bound(problem, one.coef(problem)))
                yield one if proven else Solved.of_solution(_judged(problem.at(lam), one, tol))
        done += len(run.gaps)


def _runs(problem: Problem, lams: Floats, tol: float, init: Floats | None) -> Iterator[Solved]:
    if not problem.options:
        return penalised.runs(problem, lams, tol, init)
    if problem.loss.name != "squared":
        (problem if lams[-1] == problem.lam else problem.at(lams[-1])).require_optimum()
    if not problem.objective_at_zero:  # Zero fits perfectly, at every lam.
        zero = judged(problem.at(lams[0]), np.zeros(problem.p), np.zeros(problem.n), tol)
        return iter([Solved.of_solution(zero)] * len(lams))
    return (reweighted if reweighted.serves(problem) else with_options).runs(problem, lams, tol, init)  # type: ignore[no-any-return]


def _judged(problem: Problem, doubtful: Solved, tol: float) -> Solution:
    """What the kernels cannot prove, the certificate may. If it does not, they go on as far as rounding lets them."""
    if not (np.isfinite(doubtful.coefs).all() and np.isfinite(doubtful.intercepts).all()):
        return judged(problem, doubtful.coef(problem), np.full(problem.y.shape, np.nan), tol)
    found = doubtful.solution(problem)
    try:
        return judged(problem, found.coef, found.dual, tol)
    except NotCertifiedError:
        if not problem.options:
            raise
    found = next(with_options.runs(problem, np.array([problem.lam]), 0.0, found.coef)).solution(problem)
    return judged(problem, found.coef, found.dual, tol)
