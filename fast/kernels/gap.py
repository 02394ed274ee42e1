"""The kernels' own duality gap, which decides when to stop, and which groups to work on. All in units of n·P."""

import math
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import EPS, Floats
from lassoproof.fast.jit import leaf
from lassoproof.fast.kernels.columns import Columns, Groups, add_whole_fit, correlate
from lassoproof.fast.simd.lanes import lane_numbers, part, spans, zeros
from lassoproof.fast.simd.vectors import assign, dot, norm, square_distance

UNDERFLOW = 1e-300  # What a correlation may have lost to products that vanished.


class Gap(NamedTuple):
    proven: float  # With all rounding counted against it.
    estimate: float  # With rounding forgiven: the most that more iterations could gain.
    square: float  # ‖y − Xb‖²
    penalty: float  # Σ w_g ‖b_g‖_q
    shrink: float  # The factor that makes θ feasible.
    active: int  # The number of groups that are not zero.
    drift: float  # ‖y − Xb − θ‖²


@leaf
def duality_gap(
    X: Columns,
    groups: Groups,
    limits: Floats,
    y: Floats,
    coef: Floats,
    theta: Floats,
    residual: Floats,
    work: Floats,
    excess: Floats,
    hopeless: float,
) -> Gap:
    """The gap between b and a multiple of θ. Writes each group's excess over its limit, or ∞ if it is active.

    Where the estimate is above `hopeless` in any case, θ stands in for y − Xb, which saves computing that. The
    gap is then large, but no proof.
    """
    pulls, sizes, unit, square = work[0], work[1], (2 + math.sqrt(X.n)) * EPS, dot(theta, theta)
    correlate(X, 0, len(X.squares), theta, pulls)
    slack, inners, reaches = unit * math.sqrt(square), zeros(), zeros()
    for at in spans(len(coef)):
        inners, reaches = inners + coef[at] * pulls[at], reaches + X.lengths[at] * abs(coef[at])
        size = np.where(pulls[at] < 0.0, groups.mirror * pulls[at], pulls[at])
        sure = size - slack * X.lengths[at]  # Only this much is surely not rounding.
        pulls[at], sizes[at] = np.where(sure < 0.0, 0.0, sure), abs(coef[at])
    if len(coef) > len(limits):
        for g in range(len(limits)):
            start, stop = groups.starts[g] * X.responses, groups.starts[g + 1] * X.responses
            pulls[g], sizes[g] = norm(part(pulls, start, stop), groups.dual_q), norm(part(coef, start, stop), groups.q)

    penalties = weighteds = zeros()
    count = 0
    stricts = lenients = zeros() + 1.0
    for at in spans(len(limits)):
        present = lane_numbers() < float(len(limits) - at.start)
        most, active = np.where(present, pulls[at] + 2 * slack * groups.sizes[at] + UNDERFLOW, 0.0), sizes[at] > 0.0
        penalties += np.where(active, limits[at] * sizes[at], 0.0)
        weighteds += np.where(active, groups.weights[at] * sizes[at], 0.0)
        count, over = count + int(np.count_nonzero(active)), zeros()
        if np.count_nonzero(most > limits[at]):
            stricts = np.where(most * stricts > limits[at], limits[at] / most, stricts)
            lenients = np.where(pulls[at] * lenients > limits[at], limits[at] / pulls[at], lenients)
            over = np.where(groups.sizes[at] > 0.0, (pulls[at] - limits[at]) / groups.sizes[at], 0.0)
        excess[at] = np.where(active, math.inf, over)
    inner, reach, penalty = np.sum(inners), np.sum(reaches), np.sum(penalties)
    strict, lenient = np.min(stricts), np.min(lenients)

    slackness = max(penalty - lenient * inner - slack * reach, 0.0)
    if slackness + (1 - lenient) ** 2 * square / 2 > hopeless:
        assign(residual, theta)
    else:
        assign(residual, y)
        add_whole_fit(residual, -1.0, X, coef)
    distance = math.sqrt(square_distance(residual, strict, theta)) + unit * reach
    return Gap(
        distance**2 / 2 + abs(penalty - strict * inner) + slack * reach,
        square_distance(residual, lenient, theta) / 2 + slackness,
        dot(residual, residual),
        np.sum(weighteds),
        lenient,
        count,
        square_distance(residual, 1.0, theta),
    )
