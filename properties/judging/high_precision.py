"""The objectives in 60-digit decimal arithmetic, which confirms every wrong answer before it is reported."""

import math
from decimal import Decimal, localcontext
from typing import Any

import numpy as np

from lassoproof import ConstrainedProblem, Objective, Problem, ScoreProblem
from lassoproof.arrays import Floats, dense_columns
from lassoproof.properties.judging.findings import Evidence
from lassoproof.properties.losses import LOSS_FACTS

DIGITS = 60
ZERO = Decimal(0)

_decimals: Any = np.frompyfunc(Decimal, 1, 1)


#: Past this many products, decimals take seconds. The core's own objective is then used, which is right to its last
#: digits too: it works in twice float64's precision wherever terms cancel.
MOST_PRODUCTS = 5000


def confirm(
    problem: Objective, coef: Floats, better: Floats | None, tolerance: float, intercept: Floats | None = None
) -> Evidence | None:
    """The proof that coef breaks a constraint, or is worse than `better`, by more than the tolerance.

    `intercept` goes with coef. Without it, and for `better`, a problem that has an intercept takes the best one.
    """
    with localcontext(prec=DIGITS):
        answer = _decimals(coef)
        objective, infeasibility = _objective(problem, answer, intercept), float(_infeasibility(problem, answer))
        feasible = None if better is None else _made_feasible(problem, _decimals(better))
        lower = None if feasible is None else _objective(problem, feasible, None)
        excess = 0.0 if lower is None else float((objective - lower) / Decimal(problem.objective_at_zero or 1))
    if infeasibility > tolerance:
        error, summary = infeasibility, f"the answer breaks its constraint by {infeasibility:.3g} of its size"
    elif excess > tolerance:
        error, summary = excess, f"another point is lower by {excess:.3g} of the objective at zero"
    else:
        return None
    better = None if feasible is None else feasible.astype(float)
    return Evidence(coef, float(objective), better, None if lower is None else float(lower), error, summary)


def intercept_cost(problem: Objective, coef: Floats, intercept: Floats | None) -> float:
    """What an intercept adds to the objective, beyond the best one. For a centred problem the best is zero."""
    if intercept is None:
        return 0.0
    if isinstance(problem, Problem) and problem.fit_intercept and problem.loss.name != "squared":
        return problem.objective(coef, float(intercept)) - problem.objective(coef)
    best = problem.best_intercept(coef) if isinstance(problem, Problem) and problem.fit_intercept else 0.0
    return float(np.sum((intercept - best) ** 2)) / 2


def _objective(problem: Objective, b: Any, intercept: Floats | None) -> Decimal:
    used = np.unique(np.nonzero(b)[0])
    if problem.y.size * (len(used) + 1) > MOST_PRODUCTS:
        coef = b.astype(float)
        return Decimal(problem.objective(coef) + intercept_cost(problem, coef, intercept))
    extended = problem if isinstance(problem, Problem) else None
    if intercept is None and extended and extended.fit_intercept:
        intercept = np.asarray(extended.best_intercept(b.astype(float)))
    eta: Any = _decimals(np.zeros_like(problem.y) + (0.0 if intercept is None else intercept))
    for column in used[:, None]:
        eta += _decimals(dense_columns(problem.X, column)) @ b[column]
    if extended and extended.offset is not None:
        eta += _decimals(extended.offset)
    s: Any = _decimals(np.ones(problem.n) if not extended or extended.sample_weight is None else extended.sample_weight)
    losses: Any = np.frompyfunc(LOSS_FACTS[extended.loss.name if extended else "squared"].exact, 2, 1)(
        _decimals(problem.y), eta
    )
    loss: Decimal = (losses.T * s).sum() / s.sum()
    penalty = _penalty(problem, b)
    return (
        ((2 * loss).sqrt() if problem.scaled else loss) + Decimal(problem.strength) * penalty
        if penalty.is_finite()
        else penalty
    )


def _penalty(problem: Objective, b: Any) -> Decimal:
    penalty, total = problem.penalty, ZERO
    q = Decimal(penalty.q)
    alpha, tau = map(Decimal, (problem.l1_ratio, problem.sparse_ratio) if isinstance(problem, Problem) else (1, 0))
    for group in np.unique(penalty.index[np.nonzero(b)[0]]):
        entries = np.abs(b[penalty.index == group]).ravel()
        peak = entries.max()
        norm = peak if penalty.q == math.inf else peak * ((entries / peak) ** q).sum() ** (1 / q)
        if (w := Decimal(penalty.weights[group])).is_infinite():
            return w
        if w:
            total += alpha * ((1 - tau) * w * norm + tau * entries.sum()) + (1 - alpha) * w * (entries**2).sum() / 2
    return total


def _infeasibility(problem: Objective, b: Any) -> Decimal:
    if isinstance(problem, ScoreProblem):
        terms = _decimals(problem.a) * b
        return Decimal(abs(terms.sum()) / max(1, np.abs(terms).sum()))
    if isinstance(problem, ConstrainedProblem) and (size := _penalty(problem, b)) > problem.radius:
        return 1 - Decimal(problem.radius) / size
    return Decimal(problem.infeasibility(b.astype(float))) if isinstance(problem, Problem) else ZERO


def _made_feasible(problem: Objective, b: Any) -> Any:
    """The point with the rounding taken out of its constraint, so that it wins nothing by breaking it."""
    if isinstance(problem, ScoreProblem):
        b[problem.j] -= (_decimals(problem.a) * b).sum() / Decimal(problem.a[problem.j])
    elif isinstance(problem, Problem):
        b = b if b.ndim > 1 else _decimals(np.clip(b.astype(float), problem.lower, problem.upper))
    else:
        b[problem.penalty.weights[problem.penalty.index] > 0] *= 1 - _infeasibility(problem, b)
    return b
