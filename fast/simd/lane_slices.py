"""The instructions that step through arrays, and that load and store their slices."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils, typing
from numba.extending import infer_getattr, lower_builtin, type_callable

from lassoproof.fast.simd import lanes
from lassoproof.fast.simd.lane_types import (
    FLOATS,
    INDEX,
    INT,
    INTEGER,
    LANES,
    SPAN,
    SPANS,
    STARTS,
    TILE,
    VECTOR,
    WHOLE_SPANS,
    Spans,
    call,
    define,
    spread,
    unpacked,
)
from lassoproof.fast.simd.lanes import WIDTH


@type_callable(lanes.part)  # type: ignore[untyped-decorator]
def _type_part(context: Any) -> Any:
    return lambda v, start, stop: typing.signature(v, v, INTEGER, INTEGER) if v in FLOATS[:2] else None


@lower_builtin(lanes.part, types.Array, INTEGER, INTEGER)  # type: ignore[untyped-decorator]
def _part(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    whole, start, stop = arguments
    view = context.make_array(signature.return_type)(context, builder, whole)
    view.data, view.nitems = builder.gep(view.data, [start]), builder.sub(stop, start)
    view.shape = cgutils.pack_array(builder, [view.nitems])
    return imputils.impl_ret_borrowed(context, builder, signature.return_type, view._getvalue())


@define(lanes.spans, SPANS, INTEGER)
@define(lanes.whole_spans, WHOLE_SPANS, INTEGER)
def _spans(builder: Any, stop: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, INDEX(0)), stop])


@lower_builtin("iternext", Spans)  # type: ignore[untyped-decorator]
@imputils.iternext_impl(imputils.RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next_span(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    place, stop = cgutils.unpack_tuple(builder, arguments[0], 2)
    start = builder.load(place)
    whole = signature.args[0] is WHOLE_SPANS
    result.set_valid(builder.icmp_signed("<", start, builder.sub(stop, INDEX(WIDTH * whole))))
    result.yield_(cgutils.pack_array(builder, [start, INDEX(WIDTH)]) if whole else _span(builder, start, stop))
    # An empty instruction hides the count from LLVM, whose unrolling makes these loops slower to run and to compile.
    kind = ir.FunctionType(INDEX, [INDEX])
    following = builder.asm(kind, "", "=r,0", [builder.add(start, INDEX(WIDTH))], side_effect=False)
    following.attributes.add("readnone")
    following.attributes.add("nounwind")
    builder.store(following, place)


def _span(builder: Any, start: Any, stop: Any) -> Any:
    return cgutils.pack_array(builder, [start, builder.sub(stop, start, flags=["nsw"])])


define(lanes.span, SPAN, INTEGER, INTEGER)(_span)


@define(lanes.last_span, SPAN, INTEGER)
def _last_span(builder: Any, stop: Any) -> Any:
    last = builder.sub(stop, builder.zext(builder.icmp_signed(">", stop, INDEX(0)), INDEX))
    return _span(builder, builder.and_(last, INDEX(-WIDTH)), stop)


@infer_getattr
class _SpanEnds(typing.templates.AttributeTemplate):  # type: ignore[misc]
    key = SPAN

    def generic_resolve(self, at: Any, name: str) -> Any:
        return INTEGER if name in ("start", "stop") else None


@imputils.lower_getattr_generic(SPAN)  # type: ignore[untyped-decorator]
def _span_end(context: Any, builder: Any, kind: Any, at: Any, name: str) -> Any:
    return unpacked(builder, at)[0] if name == "start" else builder.add(_places(builder, at)[-1], INDEX(1))


def _places(builder: Any, at: Any) -> list[Any]:
    start, left = unpacked(builder, at)
    last = builder.sub(left, INDEX(1))
    steps = [builder.select(builder.icmp_signed("<", INDEX(r), last), INDEX(r), last) for r in range(WIDTH)]
    return [builder.add(start, step) for step in steps]


@define(lanes.spaced, STARTS, SPAN, INTEGER)
def _spaced(builder: Any, at: Any, stride: Any) -> Any:
    return cgutils.pack_array(builder, [builder.mul(place, stride) for place in _places(builder, at)])


@define(lanes.listed, STARTS, types.Array(INTEGER, 1, "C"), SPAN, INTEGER)
def _listed(builder: Any, rows: Any, at: Any, stride: Any) -> Any:
    numbers = [builder.load(builder.gep(rows, [place])) for place in _places(builder, at)]
    return cgutils.pack_array(builder, [builder.mul(number, stride) for number in numbers])


# Memory. With AVX-512 a mask is cheaper than a test for the end. Elsewhere it is slow.


def _access(builder: Any, bases: list[Any], at: Any, stored: Any = None) -> list[Any]:
    """Load the slice `at` from each of these addresses, or store to it."""
    start, left = unpacked(builder, at)
    places = [builder.bitcast(builder.gep(base, [start]), VECTOR.as_pointer()) for base in bases]
    loaded = [cgutils.alloca_once(builder, VECTOR) for _ in places]
    unmasked = cgutils.false_bit if WIDTH == 8 else builder.icmp_signed(">=", left, INDEX(WIDTH))
    with builder.if_else(unmasked) as (whole, short):
        with whole:
            for place, target in zip(places, loaded, strict=True):
                if stored:
                    builder.store(stored, place, align=8)
                else:
                    builder.store(builder.load(place, align=8), target)
        with short:
            mask = builder.icmp_signed("<", ir.VectorType(INDEX, WIDTH)(list(range(WIDTH))), spread(builder, left))
            for place, target in zip(places, loaded, strict=True):
                if stored:
                    call(builder, f"masked.store.v{WIDTH}f64.p0", ir.VoidType(), stored, place, INT(8), mask)
                else:
                    name = f"masked.load.v{WIDTH}f64.p0"
                    builder.store(call(builder, name, VECTOR, place, INT(8), mask, VECTOR(None)), target)
    return [builder.load(target) for target in loaded]


@define(operator.getitem, LANES, FLOATS[:2], SPAN)
def _load(builder: Any, array: Any, at: Any) -> Any:
    return _access(builder, [array], at)[0]


@define(operator.setitem, types.none, FLOATS[0], SPAN, LANES)
def _store(builder: Any, array: Any, at: Any, value: Any) -> None:
    _access(builder, [array], at, value)


@define(operator.getitem, TILE, FLOATS, types.Tuple([STARTS, SPAN]))
def _load_tile(builder: Any, array: Any, index: Any) -> Any:
    starts, at = cgutils.unpack_tuple(builder, index, 2)
    bases = [builder.gep(array, [start]) for start in unpacked(builder, starts)]
    return cgutils.pack_array(builder, _access(builder, bases, at))


_INDICES = [types.Array(kind, 1, "C", readonly=True) for kind in (types.int32, types.int64)]


@define(lanes.prefetch, types.none, FLOATS + _INDICES, INTEGER)
def _prefetch(builder: Any, array: Any, place: Any) -> None:
    address = builder.bitcast(builder.gep(array, [place]), cgutils.voidptr_t)
    call(builder, "prefetch.p0", ir.VoidType(), address, INT(0), INT(2), INT(1))  # Data to read, to the L2 cache.
