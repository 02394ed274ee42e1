"""The instructions behind the operators and the NumPy functions that take `Lanes` and a `Tile`."""

import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from lassoproof.fast.simd import lanes
from lassoproof.fast.simd.lane_types import (
    DOUBLE,
    INDEX,
    INT,
    INTEGER,
    LANES,
    MASK,
    NUMBER,
    TILE,
    VECTOR,
    call,
    define,
    shuffled,
    spread,
    unpacked,
)
from lassoproof.fast.simd.lanes import WIDTH

# Lane by lane

# Numba lets LLVM reorder an instruction that has no flags of its own, and exp and log rely on the order.
_FUSED = ("contract",)
_PAIRS: list[tuple[list[Any], Any, Callable[..., Any]]] = [
    ([operator.add, operator.iadd], LANES, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED)),
    ([operator.sub, operator.isub], LANES, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED)),
    ([operator.mul, operator.imul], LANES, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED)),
    ([operator.truediv], LANES, lambda builder, a, b: builder.fdiv(a, b)),
    ([operator.gt], MASK, lambda builder, a, b: builder.fcmp_ordered(">", a, b)),
    ([operator.lt], MASK, lambda builder, a, b: builder.fcmp_ordered("<", a, b)),
    ([operator.eq], MASK, lambda builder, a, b: builder.fcmp_ordered("==", a, b)),
    ([operator.ne], MASK, lambda builder, a, b: builder.fcmp_unordered("!=", a, b)),
    ([np.copysign], LANES, lambda builder, a, b: call(builder, f"copysign.v{WIDTH}f64", VECTOR, a, b)),
]
for _functions, _result, _write in _PAIRS:
    for _function, _kinds in itertools.product(_functions, [(LANES, LANES), (LANES, NUMBER), (NUMBER, LANES)]):
        define(_function, _result, *_kinds)(
            lambda builder, a, b, write=_write: write(builder, spread(builder, a), spread(builder, b))
        )

define(lanes.zeros, LANES)(lambda builder: VECTOR(None))
define(lanes.lane_numbers, LANES)(lambda builder: VECTOR([float(r) for r in range(WIDTH)]))
define(operator.getitem, NUMBER, LANES, INTEGER)(lambda builder, a, r: builder.extract_element(a, r))
define(abs, LANES, LANES)(lambda builder, a: call(builder, f"fabs.v{WIDTH}f64", VECTOR, a))
define(np.rint, LANES, LANES)(lambda builder, a: call(builder, f"rint.v{WIDTH}f64", VECTOR, a))
_WORDS, _SHIFTER = ir.VectorType(ir.IntType(64), WIDTH), 2.0**52  # The last bits of 2⁵² + k are the whole number k.


@define(lanes.binary_exponent, LANES, LANES)
def _binary_exponent(builder: Any, x: Any) -> Any:
    field = builder.lshr(builder.bitcast(x, _WORDS), _WORDS([52] * WIDTH))
    shifted = builder.or_(field, builder.bitcast(VECTOR([_SHIFTER] * WIDTH), _WORDS))
    return builder.fsub(builder.bitcast(shifted, VECTOR), VECTOR([_SHIFTER + 1023] * WIDTH), flags=_FUSED)


@define(lanes.two_to, LANES, LANES)
def _two_to(builder: Any, k: Any) -> Any:
    shifted = builder.bitcast(builder.fadd(k, VECTOR([_SHIFTER + 1023] * WIDTH), flags=_FUSED), _WORDS)
    return builder.bitcast(builder.shl(shifted, _WORDS([52] * WIDTH)), VECTOR)


@define(np.where, LANES, MASK, [LANES, NUMBER], [LANES, NUMBER])
def _where(builder: Any, mask: Any, a: Any, b: Any) -> Any:
    return builder.select(mask, spread(builder, a), spread(builder, b))


# Across the lanes


@define(np.sum, NUMBER, LANES)
def _sum(builder: Any, a: Any) -> Any:
    return call(builder, f"vector.reduce.fadd.v{WIDTH}f64", DOUBLE, DOUBLE(-0.0), a, flags=("reassoc",))


for _function, _name in [(np.max, "fmax"), (np.min, "fmin")]:  # Of numbers that are not NaN.
    define(_function, NUMBER, LANES)(
        lambda builder, a, name=_name: call(builder, f"vector.reduce.{name}.v{WIDTH}f64", DOUBLE, a, flags=("nnan",))
    )


@define(np.count_nonzero, INTEGER, MASK)
def _count(builder: Any, mask: Any) -> Any:
    return builder.ctpop(builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), INDEX))


# Tiles

define(lanes.zero_tile, TILE)(lambda builder: TILE.layout(None))


@define(operator.mul, TILE, TILE, LANES)
def _scale_rows(builder: Any, tile: Any, factors: Any) -> Any:
    return cgutils.pack_array(builder, [builder.fmul(row, factors, flags=_FUSED) for row in unpacked(builder, tile)])


@define(operator.add, TILE, TILE, TILE)
@define(operator.iadd, TILE, TILE, TILE)
def _add_tiles(builder: Any, first: Any, second: Any) -> Any:
    pairs = zip(unpacked(builder, first), unpacked(builder, second), strict=True)
    return cgutils.pack_array(builder, [builder.fadd(a, b, flags=_FUSED) for a, b in pairs])


@define(operator.matmul, LANES, LANES, TILE)
def _combine_rows(builder: Any, factors: Any, tile: Any) -> Any:
    sums = [VECTOR([-0.0] * WIDTH)] * 2  # Two, so that half the additions need not wait for the others.
    for r, row in enumerate(unpacked(builder, tile)):
        product = builder.fmul(shuffled(builder, factors, factors, [r] * WIDTH), row, flags=_FUSED)
        sums[r % 2] = builder.fadd(product, sums[r % 2], flags=_FUSED)
    return builder.fadd(*sums, flags=_FUSED)


@define(operator.getitem, LANES, TILE, INTEGER)
def _row(builder: Any, tile: Any, r: Any) -> Any:
    return builder.load(builder.gep(cgutils.alloca_once_value(builder, tile), [INT(0), r]))


def _dealt(builder: Any, rows: list[Any], parity: int) -> list[Any]:
    """The even or the odd entries of the rows, in half as many."""
    places = list(range(parity, 2 * WIDTH, 2))
    return [shuffled(builder, a, b, places) for a, b in zip(rows[::2], rows[1::2], strict=True)]


@define(np.transpose, TILE, TILE)
def _transpose(builder: Any, tile: Any) -> Any:
    rows = unpacked(builder, tile)
    for _ in range(WIDTH.bit_length() - 1):
        rows = _dealt(builder, rows, 0) + _dealt(builder, rows, 1)
    return cgutils.pack_array(builder, rows)


@define(lanes.row_sums, LANES, TILE)
def _row_sums(builder: Any, tile: Any) -> Any:
    rows = unpacked(builder, tile)
    while len(rows) > 1:
        rows = list(map(builder.fadd, _dealt(builder, rows, 0), _dealt(builder, rows, 1)))
    return rows[0]
