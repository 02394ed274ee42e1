"""The processor's vector registers, as types for kernels.

Numba vectorises a plain loop for long arrays, and spends most of its time at the ends of a short one. Columns and
groups are short, so the kernels say for themselves what goes in a register, in NumPy's notation:

    for at in spans(len(u)):     # Slices of WIDTH entries. The last may be shorter.
        u[at] += factor * v[at]  # v[at] is `Lanes`: WIDTH numbers, which are zero past the end of the slice.

`values[starts, at]` is a `Tile`, whose row r is `values.ravel()[starts[r]:][at]`. As everywhere in Numba, no index is
checked. Each function here says in Python what it means, and the `lane_` files give it its instructions.
"""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numba
import numpy as np
from numba.core import codegen
from numpy.typing import NDArray

from lassoproof.arrays import Floats, Integers

_FEATURES = codegen.get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
WIDTH = 8 if "+avx512f" in _FEATURES else 4

Lanes: TypeAlias = Floats
Tile: TypeAlias = Floats


def part(v: Floats, start: int, stop: int) -> Floats:
    """A slice whose ends need no checking or clipping, which would cost as much as a short loop over it."""
    return v[start:stop]


def spans(stop: int) -> Iterator[slice]:
    return (span(start, stop) for start in range(0, stop, WIDTH))


def whole_spans(stop: int) -> Iterator[slice]:
    """All but the `last_span`. A long loop is quicker in these two parts, since these need no test for the end."""
    return (span(start, stop) for start in range(0, stop - WIDTH, WIDTH))


def last_span(stop: int) -> slice:
    return span(max(stop - 1, 0) // WIDTH * WIDTH, stop)


def span(start: int, stop: int) -> slice:
    return slice(start, min(start + WIDTH, stop))


def spaced(at: slice, stride: int) -> Integers:
    """Where the rows `at` of a matrix start. A short slice repeats its last row."""
    return np.asarray(np.minimum(at.start + np.arange(WIDTH), at.stop - 1) * stride)


def listed(rows: Integers, at: slice, stride: int) -> Integers:
    """Likewise for the rows `rows[at]`."""
    return np.asarray(rows[spaced(at, 1)] * stride)


def prefetch(values: NDArray[Any], place: int) -> None:
    """Start to fetch `values.ravel()[place]` from memory. Any place is harmless."""


def zeros() -> Lanes:
    return np.zeros(WIDTH)


def zero_tile() -> Tile:
    return np.zeros((WIDTH, WIDTH))


def row_sums(tile: Tile) -> Lanes:
    return np.asarray(tile.sum(axis=1))


def lane_numbers() -> Lanes:
    return np.arange(float(WIDTH))


def binary_exponent(x: Lanes) -> Lanes:
    """⌊log₂ x⌋, for positive normal numbers."""
    return np.asarray(np.frexp(x)[1] - 1.0)


def two_to(k: Lanes) -> Lanes:
    """2^k, for whole numbers from −1022 to 1023."""
    return np.exp2(k)
