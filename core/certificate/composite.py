"""The duality gap and the KKT residual of a `Problem` with options: the loss's Fenchel gap plus the penalty's."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lassoproof.arrays import EPS, Booleans, Floats, has_room, length, rank_cutoff, require_room, unit_columns
from lassoproof.losses.data_fit import DataFit
from lassoproof.penalties.composite import Composite
from lassoproof.precise import precise_correlation, two_sum
from lassoproof.refinement.proximal_map import proximal_map
from lassoproof.refinement.steps import refinements

#: The Newton iterations that the search for a dual point may take.
BUDGET = 150


def least_gap(
    fit: DataFit, h: Composite, coef: Floats, intercept: float, guesses: list[Floats], tol: float
) -> tuple[float, Floats]:
    """The least gap found for feasible coefficients, as a share of `fit.scale`, and its dual point."""
    eta, zeros = fit.predictor(coef, intercept), np.zeros(fit.n)
    value = fit.excess(eta) + h.value(coef)
    best, tol = (value, zeros), tol * fit.scale  # θ = 0 is always feasible.
    if _has_vanishing_column(fit, h):
        return value / fit.scale, zeros

    def try_point(near: Floats, near_eta: Floats, high: Floats, low: Floats) -> None:
        nonlocal best
        for free in _unpenalised(fit, h, high):
            if best[0] > tol:
                found = _gap(fit, h, free, coef, eta, near, near_eta, high, low, tol)
                best = found if found[0] < best[0] else best

    for guess in [*(dual * fit.counted for dual in guesses), fit.theta(eta)]:
        try_point(coef, eta, guess, zeros)
    for near in refinements(fit, h, coef, intercept, BUDGET) if best[0] > tol else ():
        near_eta = fit.predictor(near.coef, near.intercept)
        try_point(near.coef, near_eta, near.high, near.low)
        # No dual point can bring the gap below what the steps have gained.
        if best[0] <= max(tol, 1.001 * (value - fit.excess(near_eta) - h.value(near.coef)), 1e-14 * fit.scale):
            break
    return best[0] / fit.scale, best[1]


def _has_vanishing_column(fit: DataFit, h: Composite) -> bool:
    """Whether a column with next to no penalty is so small that its squares vanish, and it would pass for constant."""
    _, ridges, lower, upper = h.separable
    faint = (
        (fit.lengths < 1e-140) & (h.thresholds < 1e-120 * math.sqrt(fit.scale)) & (ridges < 1e-240) & (lower < upper)
    )
    if not faint.any():
        return False
    columns: Any = fit.X[:, np.flatnonzero(faint)]
    return bool((abs(columns).T @ fit.counted).any())


def _unpenalised(fit: DataFit, h: Composite, theta: Floats) -> Iterator[Booleans]:
    """The columns to treat as unpenalised: those that are, and then also those whose penalty is lost in rounding."""
    yield (free := h.unpenalised)
    rounding, (_, ridges, lower, upper) = 1e3 * _rounding(fit, theta), h.separable
    lost = (h.thresholds < rounding) & (1e-14 * fit.scale * ridges < rounding**2) & (lower < upper)
    if (lost & ~free).any() and has_room(fit.X, int(np.count_nonzero(lost | free))):
        yield lost | free


def _rounding(fit: DataFit, theta: Floats) -> Floats:
    """The error to allow in a float64 product of θ with each column."""
    return (2 + math.sqrt(fit.n)) * EPS * math.sqrt(theta @ fit.per_weight(theta)) * fit.lengths


def _gap(
    fit: DataFit,
    h: Composite,
    free: Booleans,
    coef: Floats,
    eta: Floats,
    near: Floats,
    near_eta: Floats,
    high: Floats,
    low: Floats,
    tol: float,
) -> tuple[float, Floats]:
    """The gap of `coef` at θ = high + low, once that is made feasible. The point `near` only guides how."""
    curvature = fit.curvature(near_eta)
    at_lower, at_upper = near <= h.separable.lower, near >= h.separable.upper
    pinned = free & ~at_lower & ~at_upper
    high, low, curvature = _admissible(fit, high, low, curvature)
    while True:  # An unpenalised column must have no correlation, unless that presses it against its bound.
        if pinned.any():
            high, low = _orthogonal(fit, pinned, high, low, curvature)
        if not np.isfinite(high).all():
            return math.inf, high
        correlation, rounding = _correlation(fit, h, coef, pinned, high, low)
        if not (loose := free & (((correlation > 0) & ~at_upper) | ((correlation < 0) & ~at_lower))).any():
            break
        pinned |= loose
    correlation += np.copysign(rounding, correlation)
    best = math.inf, high
    for guide in (None, near):
        shrink = h.shrink(correlation, guide)
        gap = fit.fenchel_gap(eta, shrink * high) + h.fenchel_gap(coef, shrink * correlation, near)
        if (gap := gap + 2 * float(rounding @ np.abs(coef))) < best[0]:
            best = gap, shrink * high
        if gap <= tol:
            break
    return best


def _admissible(fit: DataFit, high: Floats, low: Floats, curvature: Floats) -> tuple[Floats, Floats, Floats]:
    """θ within the loss's domain, and adding up to zero if there is an intercept; and the curvatures to move it by.

    A row that is brought back to the edge of the domain gets no curvature, so that later moves leave it there.
    """
    for attempt in range(6):
        given = fit.per_weight(high)
        inside = fit.loss.into_domain(fit.y, given)
        if (outside := np.abs(inside - given) > 0).any():
            high, low = np.where(outside, fit.weights * inside, high), np.where(outside, 0.0, low)
            curvature = np.where(outside, 0.0, curvature)
        elif attempt:
            break
        high, low = fit.balanced(high, low, curvature)
    return high, low, curvature


def _correlation(
    fit: DataFit, h: Composite, coef: Floats, pinned: Booleans, high: Floats, low: Floats
) -> tuple[Floats, Floats]:
    """Xᵀθ and a bound on its rounding. Where the rounding could be felt in the gap, it is computed away."""
    correlation, rounding = np.asarray(fit.X.T @ high), _rounding(fit, high)
    felt = (rounding > 1e-13 * h.thresholds) & (rounding**2 >= 1e-26 * fit.scale * h.separable.ridges)
    if felt.any():
        pulls = np.maximum(np.abs(correlation) + rounding - h.separable.slopes, 0.0)
        felt &= (pulls > 0) & (h.held_shares(pulls) < 1)
    felt |= rounding * np.abs(coef) * np.count_nonzero(coef) > 1e-13 * fit.scale
    constant = pinned | (fit.spreads == 0)
    if (columns := np.flatnonzero(felt & ~constant)).size:
        correlation[columns] = precise_correlation(fit.X, columns, high, low)
    correlation[constant] = rounding[felt | constant] = 0.0
    return correlation, rounding


def _orthogonal(fit: DataFit, pinned: Booleans, high: Floats, low: Floats, curvature: Floats) -> tuple[Floats, Floats]:
    """θ, made orthogonal to some columns at their numerical rank, or zero if that fails.

    It moves as a Newton step on those columns would move it, which keeps it within the loss's domain.
    """
    columns = np.flatnonzero(pinned)
    require_room(fit.X, len(columns))

    def least_step(weights: Floats) -> Floats:
        block, scales = unit_columns(fit.centred(columns, weights)[0] * np.sqrt(weights)[:, None])
        return np.asarray(np.linalg.pinv(block.T, rcond=rank_cutoff(block)) / scales)

    measure = least_step(fit.weights)
    move = np.sqrt(curvature)[:, None] * (measure if fit.quadratic else least_step(curvature))
    size, last = min(math.sqrt(high @ fit.per_weight(high)), math.sqrt(2 * fit.scale)), math.inf
    for _ in range(12):  # Each round gains the digits that the conditioning leaves.
        correlation = precise_correlation(fit.X, columns, high, low) * (fit.spreads[columns] > 0)
        if (miss := length(measure @ correlation)) <= 1e-17 * size:
            return high, low
        if last < 2 * miss < 1e-12 * size:  # Rounding makes the two metrics disagree on which directions are null.
            move = fit.roots[:, None] * measure
        last = miss
        high, low, left = _admissible(fit, *two_sum(high, low - move @ correlation), curvature)
        if left is not curvature:
            curvature, move = left, np.sqrt(left)[:, None] * least_step(left)
    return np.zeros_like(high), np.zeros_like(low)


def kkt_residual(fit: DataFit, h: Composite, coef: Floats, intercept: float) -> float:
    """The longest proximal gradient step of a group or of the intercept, which is zero only at an optimum.

    A step of length t in this measure gains at least t² of the scale, so t is at most √gap.
    """
    eta = fit.predictor(coef, intercept)
    theta = fit.theta(eta)
    steepest = float(fit.per_weight(fit.curvature(eta)).max()) or 1.0
    high, low = fit.balanced(theta, np.zeros_like(theta), fit.weights)
    correlation = _correlation(fit, h, coef, fit.spreads == 0, high, low)[0]
    sizes = np.where(h.limits > 0, h.groups.sizes, 1)[h.groups.index]
    curvatures = np.maximum(steepest * sizes * fit.spreads**2, 1e-200)
    step = proximal_map(h, curvatures * coef + correlation, curvatures, coef).x - coef
    gains = (curvatures + h.separable.ridges) * step**2
    gains = np.where(sizes > 1, h.groups.sums(gains)[h.groups.index], gains)
    lead = fit.has_intercept * float(theta.sum()) ** 2 / (steepest * fit.n)
    return math.sqrt(max(float(gains.max()), lead) / (2 * fit.scale))
