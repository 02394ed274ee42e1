"""The objectives in 60-digit decimal arithmetic, which confirms every wrong answer before it is reported."""

import math
from decimal import Decimal, localcontext
from typing import Any

import numpy as np

from lassoproof import ConstrainedProblem, Objective, ScoreProblem
from lassoproof.arrays import Floats, dense_columns
from lassoproof.properties.judging.findings import Evidence

DIGITS = 60
ZERO = Decimal(0)

_decimals = np.frompyfunc(Decimal, 1, 1)


def confirm(problem: Objective, coef: Floats, better: Floats | None, tolerance: float) -> Evidence | None:
    """The proof that coef breaks a constraint, or is worse than `better`, by more than the tolerance."""
    with localcontext(prec=DIGITS):
        answer = _decimals(coef)
        objective, infeasibility = _objective(problem, answer), float(_infeasibility(problem, answer))
        lower = None if better is None else _objective(problem, _made_feasible(problem, _decimals(better)))
        excess = 0.0 if lower is None else float((objective - lower) / (_objective(problem, 0 * answer) or 1))
    if infeasibility > tolerance:
        error, summary = infeasibility, f"the answer breaks its constraint by {infeasibility:.3g} of its size"
    elif excess > tolerance:
        error, summary = excess, f"another point is lower by {excess:.3g} of the objective at zero"
    else:
        return None
    return Evidence(coef, float(objective), better, None if lower is None else float(lower), error, summary)


def _objective(problem: Objective, b: Any) -> Decimal:
    residual: Any = _decimals(problem.y)
    for column in np.unique(np.nonzero(b)[0])[:, None]:
        residual -= _decimals(dense_columns(problem.X, column)) @ b[column]
    mean_square: Decimal = (residual * residual).sum() / problem.n
    loss, penalty = mean_square.sqrt() if problem.scaled else mean_square / 2, _penalty(problem, b)
    return loss + Decimal(problem.strength) * penalty if penalty.is_finite() else penalty


def _penalty(problem: Objective, b: Any) -> Decimal:
    penalty, total = problem.penalty, ZERO
    q = Decimal(penalty.q)
    for group in np.unique(penalty.index[np.nonzero(b)[0]]):
        entries = np.abs(b[penalty.index == group]).ravel()
        peak = entries.max()
        norm = peak if penalty.q == math.inf else peak * ((entries / peak) ** q).sum() ** (1 / q)
        total += Decimal(penalty.weights[group]) * norm
    return total


def _infeasibility(problem: Objective, b: Any) -> Decimal:
    if isinstance(problem, ScoreProblem):
        terms = _decimals(problem.a) * b
        return Decimal(abs(terms.sum()) / max(1, np.abs(terms).sum()))
    if isinstance(problem, ConstrainedProblem) and (size := _penalty(problem, b)) > problem.radius:
        return 1 - Decimal(problem.radius) / size
    return ZERO


def _made_feasible(problem: Objective, b: Any) -> Any:
    """The point with the rounding taken out of its constraint, so that it wins nothing by breaking it."""
    if isinstance(problem, ScoreProblem):
        b[problem.j] -= (_decimals(problem.a) * b).sum() / Decimal(problem.a[problem.j])
    else:
        b[problem.penalty.weights[problem.penalty.index] > 0] *= 1 - _infeasibility(problem, b)
    return b
