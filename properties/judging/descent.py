"""A better point than an answer, from some steps of proximal gradient descent. It takes a few passes over X.

Nothing here is trusted. A point counts only by its objective, so a rough step does no harm.
"""

import math

import numpy as np

from lassoproof import ConstrainedProblem, Objective, Penalty, Problem, ScoreProblem
from lassoproof.arrays import MAX_DENSE_ENTRIES, Floats, dense_columns
from lassoproof.properties.losses import LOSS_FACTS

ROUNDS, STEPS = 8, 40
#: How many violating groups may join the active ones in a round.
JOINING = 50


def descended(problem: Objective, coef: Floats) -> Floats | None:
    """The best point reached from `coef`, or None for a problem that has no such steps."""
    if (penalised := _as_penalised(problem, coef)) is None:
        return None
    best = np.clip(coef.T, penalised.lower, penalised.upper).T if coef.ndim == 1 else coef
    start = lowest = penalised.objective(best)
    if not lowest <= (at_zero := penalised.objective(0 * coef)):
        best, start, lowest = np.zeros_like(coef), at_zero, at_zero
    for _ in range(ROUNDS):
        moved = _round(penalised, best)
        gain = lowest - penalised.objective(moved) if np.isfinite(moved).all() else 0.0
        if gain > 0:
            best, lowest = moved, lowest - gain
        if not gain > 0.05 * (start - lowest):
            break
    return best


def _as_penalised(problem: Objective, coef: Floats) -> Problem | None:
    """The problem itself, or the penalised one that has the same optimum if `coef` is near that."""
    if isinstance(problem, Problem | ScoreProblem):
        return problem if isinstance(problem, Problem) else None
    penalty, residual = problem.penalty, problem.residual(coef)
    if isinstance(problem, ConstrainedProblem):
        lam = abs(float(np.vdot(residual, problem.y - residual))) / problem.n / (penalty.value(coef) or math.inf)
    else:
        lam = problem.strength * problem.residual_loss(residual)
    if not 0 < lam < 1e100:
        return None
    return Problem(problem.X, problem.y, lam, q=penalty.q, groups=penalty.index, weights=penalty.weights)


def _round(problem: Problem, coef: Floats) -> Floats:
    """Accelerated steps on the active groups and those that most want to enter."""
    loss, penalty, n = LOSS_FACTS[problem.loss.name], problem.penalty.finest, problem.n
    share = np.ones(n) if problem.sample_weight is None else problem.sample_weight
    share = (share / share.sum())[:, None]
    B, y = coef.reshape(problem.p, -1), problem.y.reshape(n, -1)
    offset = 0.0 if problem.offset is None else problem.offset[:, None]
    eta = np.asarray(problem.X @ B) + offset + (problem.best_intercept(coef) if problem.fit_intercept else 0.0)
    pull = np.asarray(problem.X.T @ (share * (y - loss.mean(eta))))
    lower, upper = (np.broadcast_to(bound, problem.p)[:, None] for bound in (problem.lower, problem.upper))
    pull[((pull < 0) & (lower == 0)) | ((pull > 0) & (upper == 0))] = 0.0
    wanting = np.nan_to_num(penalty.dual_norms(pull) / penalty.weights, posinf=np.inf) * (penalty.norms(B) == 0)
    chosen = (penalty.norms(B) > 0) | np.isin(np.arange(len(wanting)), np.argsort(-wanting)[:JOINING])
    columns = np.flatnonzero((chosen & (penalty.weights < math.inf))[penalty.index])
    if not 0 < len(columns) * n <= MAX_DENSE_ENTRIES:
        return coef

    part, X = penalty.restricted(columns), dense_columns(problem.X, columns)
    bend = share * loss.variance(loss.mean(eta))
    if problem.fit_intercept:  # The intercept stays the best, to first order.
        X = X - (bend.T @ X) / bend.sum()
    steps = _step_lengths(X * np.sqrt(bend[:, :1]), part)
    start = b = ahead = B[columns]
    for i in range(STEPS):
        slope = X.T @ (share * (y - loss.mean(eta + X @ (ahead - start))))
        new = np.clip(_shrunk(problem, part, ahead + steps * slope, steps), lower[columns], upper[columns])
        b, ahead = new, new + (new - b) * i / (i + 3)
    moved = np.zeros_like(B)
    moved[columns] = b
    return moved.reshape(coef.shape)


def _step_lengths(X: Floats, penalty: Penalty) -> Floats:
    """For each column, one over its group's curvature, and shorter by what the groups share."""
    curvatures = (penalty.sums((X * X).sum(axis=0)) / penalty.sizes)[penalty.index]
    curvatures[curvatures == 0] = 1.0
    units, v = X / np.sqrt(curvatures), np.cos(np.arange(X.shape[1]))
    for _ in range(12):
        v = units.T @ (units @ (v / (np.linalg.norm(v) or 1.0)))
    return np.asarray(1 / (1.3 * max(float(np.linalg.norm(v)), 1.0) * curvatures))[:, None]


def _shrunk(problem: Problem, penalty: Penalty, z: Floats, steps: Floats) -> Floats:
    """The proximal map. It is exact at q = 1 and 2; at other q it is zero in the right groups."""
    alpha, tau, group = problem.l1_ratio, problem.sparse_ratio, penalty.index[:, None]
    weights, reach = penalty.weights[group], steps * problem.lam
    z = np.sign(z) * np.maximum(np.abs(z) - reach * alpha * tau * (weights > 0), 0.0)
    norms = np.abs(z) if penalty.q == 1 else penalty.dual_norms(z)[group]
    kept = np.maximum(1 - reach * alpha * (1 - tau) * weights / np.where(norms > 0, norms, np.inf), 0.0)
    return np.asarray(z * kept / (1 + reach * (1 - alpha) * weights))
