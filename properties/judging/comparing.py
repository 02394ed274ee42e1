"""What two right answers have in common, and other pieces that several properties use."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from lassoproof import Objective
from lassoproof.adapters.arrays import is_sparse
from lassoproof.arrays import Floats, length
from lassoproof.certificate.dual import MAX_DENSE_ENTRIES
from lassoproof.properties.judging.trial import Trial, Unmet
from lassoproof.properties.judging.verdicts import Answer


def agree(trial: Trial, fit: Answer, other: Floats, where: str) -> None:
    """Require of two answers to one problem what is unique at the optimum: the objective, and the fitted values.

    Each is within ε of P*, from below too where it may break a constraint, and ‖X(b − b*)‖²/(2n) ≤ P(b) − P*.
    The scaled objectives are not strictly convex in the fitted values, which need not be unique.
    """
    problem, scale = fit.problem, fit.problem.objective_at_zero or 1.0
    distance = abs(problem.objective(fit.coef) - problem.objective(other))
    trial.require(distance / scale, 2 * trial.tolerance, f"the relative difference of objectives {where}")
    if not problem.scaled:
        distance = problem.residual_loss(problem.residual(fit.coef) - problem.residual(other))
        trial.require(distance / scale, 4 * trial.tolerance, f"the squared distance of fitted values {where}")


def solves(trial: Trial, fit: Answer, problem: Objective, coef: Floats, what: str) -> None:
    """Require that coef, taken from the fit, is a right answer to another problem."""
    trial.require_right(replace(fit, problem=problem, coef=coef), what)


def dense(X: Any) -> Floats:
    if is_sparse(X) and math.prod(X.shape) > MAX_DENSE_ENTRIES:
        raise Unmet("X is too large to make dense")
    return np.asarray(X.toarray() if is_sparse(X) else X)


def far_start(problem: Objective) -> Floats:
    """A warm start of the right scale, but with every coefficient active, even those of columns that are zero."""
    norms = problem.column_norms
    sizes = (length(problem.y) or 1.0) / np.where(norms > 0, norms, norms.max() or 1.0)
    pattern = np.resize([0.5, -0.25, 0.125], problem.coef_shape)
    return np.asarray((sizes * pattern.T).T / np.sqrt(problem.p))
