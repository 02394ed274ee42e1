"""What two right answers have in common, and other pieces that several properties use."""

from dataclasses import replace
from typing import Any

import numpy as np

from lassoproof import Objective, Problem
from lassoproof.adapters.arrays import is_sparse
from lassoproof.arrays import MAX_DENSE_ENTRIES, Floats
from lassoproof.properties.judging.trial import Trial, Unmet
from lassoproof.properties.judging.verdicts import Answer
from lassoproof.properties.layouts import as_dense, entries_of


def agree(trial: Trial, fit: Answer, other: Floats, where: str) -> None:
    """Require of two answers to one problem what is unique at the optimum: the objective, and the fitted values.

    Each is within ε of P*, from below too where it may break a constraint, and ‖X(b − b*)‖²/(2n) ≤ P(b) − P*.
    The scaled objectives are not strictly convex in the fitted values, which need not be unique, and other losses have
    no such bound.
    """
    problem, scale = fit.problem, fit.problem.objective_at_zero or 1.0
    distance = abs(problem.objective(fit.coef) - problem.objective(other))
    trial.require(distance / scale, 2 * trial.tolerance, f"the relative difference of objectives {where}")
    if not problem.scaled and "quadratic" in problem.traits:
        distance = fitted_distance(problem, fit.coef - other)
        trial.require(distance / scale, 4 * trial.tolerance, f"the squared distance of fitted values {where}")


def solves(trial: Trial, fit: Answer, problem: Objective, coef: Floats, what: str) -> None:
    """Require that coef, taken from the fit, is a right answer to another problem."""
    trial.require_right(replace(fit, problem=problem, coef=coef, planted=None), what)


def fitted_distance(problem: Objective, change: Floats) -> float:
    """Half the mean square of X·change, under any sample weights, and less what an intercept would absorb."""
    weight = problem.sample_weight if isinstance(problem, Problem) else None
    moved = np.asarray(problem.X @ change)
    if isinstance(problem, Problem) and problem.fit_intercept:
        moved = moved - np.average(moved, weights=weight)
    return float(np.sum(np.average(moved**2, axis=0, weights=weight))) / 2


def dense(X: Any) -> Floats:
    if is_sparse(X) and entries_of(X) > MAX_DENSE_ENTRIES:
        raise Unmet("X is too large to make dense")
    return as_dense(X)
