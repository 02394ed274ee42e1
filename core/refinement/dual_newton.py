"""One proximal step on a quadratic model, by a semismooth Newton method on its dual (Li, Sun and Toh).

The step Δ minimises −cᵀΔ + ‖MΔ‖²/2 + h(b + Δ) + Σ k_i Δ_i²/2. With x(d) the proximal map of k·b + c + Mᵀd, it is
x − b at the d where d + M(x − b) = 0. That is the gradient of a strongly convex function, whatever M and h are.
"""

import math
from typing import NamedTuple

import numpy as np

from lassoproof.arrays import EPS, Floats, length
from lassoproof.penalties.composite import Composite
from lassoproof.refinement.proximal_map import Mapped, proximal_map

MAX_ITERATIONS = 30


class ModelStep(NamedTuple):
    x: Floats
    d: Floats
    iterations: int  # If this is MAX_ITERATIONS, the step was too long to find.


def model_step(M: Floats, c: Floats, h: Composite, b: Floats, k: Floats, d: Floats, floor: float) -> ModelStep:
    """Start from the dual point d. A miss in the fit below `floor` does not matter."""
    pull, norms = k * b + (c + d @ M), np.sqrt(np.einsum("ij,ij->j", M, M))
    mapped = proximal_map(h, pull, k, b)
    for iteration in range(MAX_ITERATIONS):
        move = mapped.x - b
        gradient = d + M @ move
        noise = 4 * EPS * norms @ (np.abs(mapped.x) + np.abs(pull) * (mapped.diagonal + mapped.shared**2))
        if not (miss := length(gradient)) < math.inf:
            break
        if iteration and miss <= max(0.1 * math.sqrt(k @ move**2), noise, floor):
            return ModelStep(mapped.x, d, iteration)
        direction = -_solve(M, h, mapped, gradient)
        turn = direction @ M
        share, mapped = _line_search(h, pull, k, mapped, turn, float(gradient @ direction), length(direction) ** 2)
        d, pull = d + share * direction, pull + share * turn
    return ModelStep(b, d, MAX_ITERATIONS)


def _solve(M: Floats, h: Composite, mapped: Mapped, v: Floats) -> Floats:
    """(I + M J Mᵀ)⁻¹v, for the map's derivative J. Its factor's singular values keep digits that it would lose."""
    moving, shared = np.flatnonzero(mapped.diagonal), np.flatnonzero(mapped.shared)
    factor = M[:, moving] * np.sqrt(mapped.diagonal[moving])
    if shared.size:
        shared = shared[np.argsort(h.groups.index[shared], kind="stable")]
        starts = np.flatnonzero(np.diff(h.groups.index[shared], prepend=-1))
        factor = np.hstack([factor, np.add.reduceat(M[:, shared] * mapped.shared[shared], starts, axis=1)])
    if not factor.size or not np.isfinite(factor).all():
        return v
    U, values, _ = np.linalg.svd(factor, full_matrices=False)
    inside = v @ U
    rest = v - U @ inside
    return np.asarray(rest + U @ (inside / (1 + values**2) - rest @ U))


def _line_search(
    h: Composite, pull: Floats, k: Floats, start: Mapped, turn: Floats, first: float, square: float
) -> tuple[float, Mapped]:
    """The share of a Newton step at which the slope, which rises from `first`, is about zero; and the map there."""
    share, low, high, at_low, at_high, mapped = 1.0, 0.0, 1.0, first, 0.0, start
    for attempt in range(40):
        mapped = proximal_map(h, pull + share * turn, k, mapped.x)
        slope = first + share * square + float((mapped.x - start.x) @ turn)
        if not abs(slope) > -0.2 * first or (slope < 0 and share == 1) or attempt == 39 or not first < 0:
            break
        if slope < 0:
            low, at_low = share, slope
        else:
            high, at_high = share, slope
        if 0 < 4 * low < high:
            share = math.sqrt(low * high)
        else:
            share = low + (high - low) * (0.5 if attempt % 2 else at_low / (at_low - at_high))
    return share, mapped
