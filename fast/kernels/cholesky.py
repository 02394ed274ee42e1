"""An upper triangular R with RᵀR = X_AᵀX_A, kept as columns join and leave the active set A."""

import math

import numpy as np

from lassoproof.arrays import Floats
from lassoproof.fast.jit import inlined, kernel, leaf
from lassoproof.fast.simd.lanes import WIDTH, Lanes, Tile, lane_numbers, part, spaced, span, spans, zeros
from lassoproof.fast.simd.vectors import add_rows, aligned_rows, assign, row_dots


@kernel
def with_room(R: Floats, size: int, needed: int, most: int) -> Floats:
    """R, or a larger copy, with room for `needed` columns."""
    if len(R) >= needed:
        return R
    capacity = min(needed + needed // 2 + 8, most)
    larger = aligned_rows(capacity, capacity)
    for i in range(size):
        assign(part(larger[i], i, size), part(R[i], i, size))
    return larger


@leaf
def solve_lower(R: Floats, size: int, vectors: Floats) -> None:
    """v = R⁻ᵀv for each of the vectors. Some rows of R meet every vector before the next are read."""
    for at in spans(size):
        starts = spaced(at, R.shape[1])
        for row in range(len(vectors)):
            v = vectors[row]
            solved = v[at] = _substitute(R[starts, at], v[at], 1)
            add_rows(part(v, at.stop, size), 0.0 - solved, part(R[0], at.stop, R.size), starts)


@leaf
def solve_upper(R: Floats, size: int, v: Floats) -> None:
    """v = R⁻¹v."""
    for top in range((size - 1) // WIDTH * WIDTH, -1, -WIDTH):
        at = span(top, size)
        starts = spaced(at, R.shape[1])
        known = row_dots(part(R[0], at.stop, R.size), starts, part(v, at.stop, size))
        v[at] = _substitute(np.transpose(R[starts, at]), v[at] - known, -1)


@inlined
def _substitute(triangle: Tile, v: Lanes, way: int) -> Lanes:
    """The x with x @ triangle = v, forwards if the triangle is upper (`way` is 1) or else backwards (−1)."""
    lanes, diagonal = lane_numbers(), zeros()
    for r in range(WIDTH):
        diagonal = np.where(lanes == float(r), triangle[r], diagonal)
    inverse = np.where(diagonal != 0.0, 1.0 / diagonal, 0.0)  # It is zero past the end of R.
    for step in range(WIDTH - 1):
        r = step if way > 0 else WIDTH - 1 - step
        v = np.where((lanes - float(r)) * float(way) > 0.0, v - v[r] * (triangle[r] * inverse[r]), v)
    return v * inverse


@leaf
def remove(R: Floats, size: int, place: int, z: Floats) -> None:
    """Delete a column, and restore the triangle by Givens rotations. Rᵀz keeps its value, less that entry."""
    for i in range(place + 1):
        assign(part(R[i], place, size - 1), part(R[i], place + 1, size))
    for i in range(place, size - 1):
        upper, lower, shifted = part(R[i], i, size - 1), part(R[i + 1], i + 1, size), part(R[i + 1], i, size - 1)
        radius = math.sqrt(upper[0] ** 2 + lower[0] ** 2)
        cos, sin = upper[0] / radius, lower[0] / radius
        for at in spans(len(upper)):
            upper[at], shifted[at] = cos * upper[at] + sin * lower[at], cos * lower[at] - sin * upper[at]
        z[i], z[i + 1] = cos * z[i] + sin * z[i + 1], cos * z[i + 1] - sin * z[i]
