"""The instructions behind `lanes.py`, and behind the NumPy functions and operators that take its types."""

import itertools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils, typing
from numba.core.imputils import lower_getattr_generic
from numba.extending import infer_getattr, lower_builtin, models, register_model, type_callable

from lassoproof.fast import lanes
from lassoproof.fast.lanes import WIDTH


class _Value(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, layout: Any) -> None:
        self.layout = layout
        super().__init__(name)


class _Spans(types.SimpleIteratorType):  # type: ignore[misc]
    layout = ir.LiteralStructType([cgutils.intp_t.as_pointer(), cgutils.intp_t])  # The next start, and the stop.


for _class in (_Value, _Spans):
    register_model(_class)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.layout))

_DOUBLE, _INDEX, _INT = ir.DoubleType(), cgutils.intp_t, cgutils.int32_t
_VECTOR, _BITS = ir.VectorType(_DOUBLE, WIDTH), ir.VectorType(cgutils.bool_t, WIDTH)
LANES, TILE, MASK = _Value("Lanes", _VECTOR), _Value("Tile", ir.ArrayType(_VECTOR, WIDTH)), _Value("Mask", _BITS)
SPAN = _Value("Span", ir.ArrayType(_INDEX, 2))  # The start, and how many entries are left from there.
STARTS = _Value("Starts", ir.ArrayType(_INDEX, WIDTH))
SPANS, WHOLE_SPANS = _Spans("Spans", SPAN), _Spans("WholeSpans", SPAN)
NUMBER, INTEGER = types.float64, types.intp
FLOATS = [types.Array(NUMBER, dimensions, "C", readonly=fixed) for dimensions in (1, 2) for fixed in (False, True)]

Writer = Callable[..., Any]
_signatures: dict[Any, dict[tuple[Any, ...], Any]] = {}


def _define(function: Any, result: Any, *parameters: Any) -> Callable[[Writer], Writer]:
    """Give `function` a meaning on these types. A list stands for any of its types, and an array comes as a pointer."""

    def register(write: Writer) -> Writer:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, arguments, strict=True)
            ]
            return write(builder, *values) or context.get_dummy_value()

        if function not in _signatures:
            known = _signatures[function] = {}
            typers = [
                lambda: known.get(()),
                lambda a: known.get((a,)),
                lambda a, b: known.get((a, b)),
                lambda a, b, c: known.get((a, b, c)),
            ]
            type_callable(function)(lambda _: typers[len(parameters)])
        for kinds in itertools.product(*[kind if isinstance(kind, list) else [kind] for kind in parameters]):
            _signatures[function][kinds] = result(*kinds)
            lower_builtin(function, *kinds)(lower)
        return write

    return register


def _call(builder: Any, name: str, result: Any, *arguments: Any, flags: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments, fastmath=flags)


def _shuffled(builder: Any, first: Any, second: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, WIDTH)(places))


def _spread(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    vector = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INT(0))
    return _shuffled(builder, vector, vector, [0] * WIDTH)


def _rows(builder: Any, value: Any) -> list[Any]:
    return list(cgutils.unpack_tuple(builder, value))


# Slices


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


@_define(lanes.spans, SPANS, INTEGER)
@_define(lanes.whole_spans, WHOLE_SPANS, INTEGER)
def _spans(builder: Any, stop: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, _INDEX(0)), stop])


@lower_builtin("iternext", _Spans)  # type: ignore[untyped-decorator]
@imputils.iternext_impl(imputils.RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next_span(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    place, stop = cgutils.unpack_tuple(builder, arguments[0], 2)
    start = builder.load(place)
    whole = signature.args[0] is WHOLE_SPANS
    result.set_valid(builder.icmp_signed("<", start, builder.sub(stop, _INDEX(WIDTH * whole))))
    result.yield_(cgutils.pack_array(builder, [start, _INDEX(WIDTH)]) if whole else _span(builder, start, stop))
    # An empty instruction hides the count from LLVM, whose unrolling makes these loops slower to run and to compile.
    kind = ir.FunctionType(_INDEX, [_INDEX])
    following = builder.asm(kind, "", "=r,0", [builder.add(start, _INDEX(WIDTH))], side_effect=False)
    following.attributes.add("readnone")
    following.attributes.add("nounwind")
    builder.store(following, place)


def _span(builder: Any, start: Any, stop: Any) -> Any:
    return cgutils.pack_array(builder, [start, builder.sub(stop, start, flags=["nsw"])])


_define(lanes.span, SPAN, INTEGER, INTEGER)(_span)


@_define(lanes.last_span, SPAN, INTEGER)
def _last_span(builder: Any, stop: Any) -> Any:
    last = builder.sub(stop, builder.zext(builder.icmp_signed(">", stop, _INDEX(0)), _INDEX))
    return _span(builder, builder.and_(last, _INDEX(-WIDTH)), stop)


@infer_getattr
class _SpanEnds(typing.templates.AttributeTemplate):  # type: ignore[misc]
    key = SPAN

    def generic_resolve(self, at: Any, name: str) -> Any:
        return INTEGER if name in ("start", "stop") else None


@lower_getattr_generic(SPAN)  # type: ignore[untyped-decorator]
def _span_end(context: Any, builder: Any, kind: Any, at: Any, name: str) -> Any:
    return _rows(builder, at)[0] if name == "start" else builder.add(_places(builder, at)[-1], _INDEX(1))


def _places(builder: Any, at: Any) -> list[Any]:
    start, left = _rows(builder, at)
    last = builder.sub(left, _INDEX(1))
    steps = [builder.select(builder.icmp_signed("<", _INDEX(r), last), _INDEX(r), last) for r in range(WIDTH)]
    return [builder.add(start, step) for step in steps]


@_define(lanes.spaced, STARTS, SPAN, INTEGER)
def _spaced(builder: Any, at: Any, stride: Any) -> Any:
    return cgutils.pack_array(builder, [builder.mul(place, stride) for place in _places(builder, at)])


@_define(lanes.listed, STARTS, types.Array(INTEGER, 1, "C"), SPAN, INTEGER)
def _listed(builder: Any, rows: Any, at: Any, stride: Any) -> Any:
    numbers = [builder.load(builder.gep(rows, [place])) for place in _places(builder, at)]
    return cgutils.pack_array(builder, [builder.mul(number, stride) for number in numbers])


# Memory. With AVX-512 a mask is cheaper than a test for the end. Elsewhere it is slow.


def _access(builder: Any, bases: list[Any], at: Any, stored: Any = None) -> list[Any]:
    start, left = _rows(builder, at)
    places = [builder.bitcast(builder.gep(base, [start]), _VECTOR.as_pointer()) for base in bases]
    loaded = [cgutils.alloca_once(builder, _VECTOR) for _ in places]
    unmasked = cgutils.false_bit if WIDTH == 8 else builder.icmp_signed(">=", left, _INDEX(WIDTH))
    with builder.if_else(unmasked) as (whole, short):
        with whole:
            for place, target in zip(places, loaded, strict=True):
                builder.store(stored, place, align=8) if stored else builder.store(builder.load(place, align=8), target)
        with short:
            mask = builder.icmp_signed("<", ir.VectorType(_INDEX, WIDTH)(list(range(WIDTH))), _spread(builder, left))
            for place, target in zip(places, loaded, strict=True):
                if stored:
                    _call(builder, f"masked.store.v{WIDTH}f64.p0", ir.VoidType(), stored, place, _INT(8), mask)
                else:
                    name = f"masked.load.v{WIDTH}f64.p0"
                    builder.store(_call(builder, name, _VECTOR, place, _INT(8), mask, _VECTOR(None)), target)
    return [builder.load(target) for target in loaded]


@_define(operator.getitem, LANES, FLOATS[:2], SPAN)
def _load(builder: Any, array: Any, at: Any) -> Any:
    return _access(builder, [array], at)[0]


@_define(operator.setitem, types.none, FLOATS[0], SPAN, LANES)
def _store(builder: Any, array: Any, at: Any, value: Any) -> None:
    _access(builder, [array], at, value)


@_define(operator.getitem, TILE, FLOATS, types.Tuple([STARTS, SPAN]))
def _load_tile(builder: Any, array: Any, index: Any) -> Any:
    starts, at = cgutils.unpack_tuple(builder, index, 2)
    bases = [builder.gep(array, [start]) for start in _rows(builder, starts)]
    return cgutils.pack_array(builder, _access(builder, bases, at))


@_define(lanes.prefetch, types.none, FLOATS, INTEGER)
def _prefetch(builder: Any, array: Any, place: Any) -> None:
    address = builder.bitcast(builder.gep(array, [place]), cgutils.voidptr_t)
    _call(builder, "prefetch.p0", ir.VoidType(), address, _INT(0), _INT(2), _INT(1))  # Data to read, to the L2 cache.


# Arithmetic, lane by lane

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
    ([np.copysign], LANES, lambda builder, a, b: _call(builder, f"copysign.v{WIDTH}f64", _VECTOR, a, b)),
]
for _functions, _result, _write in _PAIRS:
    for _function, _kinds in itertools.product(_functions, [(LANES, LANES), (LANES, NUMBER), (NUMBER, LANES)]):
        _define(_function, _result, *_kinds)(
            lambda builder, a, b, write=_write: write(builder, _spread(builder, a), _spread(builder, b))
        )

_define(lanes.zeros, LANES)(lambda builder: _VECTOR(None))
_define(lanes.lane_numbers, LANES)(lambda builder: _VECTOR([float(r) for r in range(WIDTH)]))
_define(operator.getitem, NUMBER, LANES, INTEGER)(lambda builder, a, r: builder.extract_element(a, r))
_define(abs, LANES, LANES)(lambda builder, a: _call(builder, f"fabs.v{WIDTH}f64", _VECTOR, a))
_define(np.rint, LANES, LANES)(lambda builder, a: _call(builder, f"rint.v{WIDTH}f64", _VECTOR, a))
_WORDS, _SHIFTER = ir.VectorType(ir.IntType(64), WIDTH), 2.0**52  # The last bits of 2⁵² + k are the whole number k.


@_define(lanes.binary_exponent, LANES, LANES)
def _binary_exponent(builder: Any, x: Any) -> Any:
    field = builder.lshr(builder.bitcast(x, _WORDS), _WORDS([52] * WIDTH))
    shifted = builder.or_(field, builder.bitcast(_VECTOR([_SHIFTER] * WIDTH), _WORDS))
    return builder.fsub(builder.bitcast(shifted, _VECTOR), _VECTOR([_SHIFTER + 1023] * WIDTH))


@_define(lanes.two_to, LANES, LANES)
def _two_to(builder: Any, k: Any) -> Any:
    shifted = builder.bitcast(builder.fadd(k, _VECTOR([_SHIFTER + 1023] * WIDTH)), _WORDS)
    return builder.bitcast(builder.shl(shifted, _WORDS([52] * WIDTH)), _VECTOR)


@_define(np.where, LANES, MASK, [LANES, NUMBER], [LANES, NUMBER])
def _where(builder: Any, mask: Any, a: Any, b: Any) -> Any:
    return builder.select(mask, _spread(builder, a), _spread(builder, b))


# Across the lanes


@_define(np.sum, NUMBER, LANES)
def _sum(builder: Any, a: Any) -> Any:
    return _call(builder, f"vector.reduce.fadd.v{WIDTH}f64", _DOUBLE, _DOUBLE(-0.0), a, flags=("reassoc",))


for _function, _name in [(np.max, "fmax"), (np.min, "fmin")]:  # Of numbers that are not NaN.
    _define(_function, NUMBER, LANES)(
        lambda builder, a, name=_name: _call(builder, f"vector.reduce.{name}.v{WIDTH}f64", _DOUBLE, a, flags=("nnan",))
    )


@_define(np.count_nonzero, INTEGER, MASK)
def _count(builder: Any, mask: Any) -> Any:
    return builder.ctpop(builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), _INDEX))


# Tiles

_define(lanes.zero_tile, TILE)(lambda builder: TILE.layout(None))


@_define(operator.mul, TILE, TILE, LANES)
def _scale_rows(builder: Any, tile: Any, factors: Any) -> Any:
    return cgutils.pack_array(builder, [builder.fmul(row, factors, flags=_FUSED) for row in _rows(builder, tile)])


@_define(operator.add, TILE, TILE, TILE)
@_define(operator.iadd, TILE, TILE, TILE)
def _add_tiles(builder: Any, first: Any, second: Any) -> Any:
    pairs = zip(_rows(builder, first), _rows(builder, second), strict=True)
    return cgutils.pack_array(builder, [builder.fadd(a, b, flags=_FUSED) for a, b in pairs])


@_define(operator.matmul, LANES, LANES, TILE)
def _combine_rows(builder: Any, factors: Any, tile: Any) -> Any:
    sums = [_VECTOR([-0.0] * WIDTH)] * 2  # Two, so that half the additions need not wait for the others.
    for r, row in enumerate(_rows(builder, tile)):
        product = builder.fmul(_shuffled(builder, factors, factors, [r] * WIDTH), row, flags=_FUSED)
        sums[r % 2] = builder.fadd(product, sums[r % 2], flags=_FUSED)
    return builder.fadd(*sums)


@_define(operator.getitem, LANES, TILE, INTEGER)
def _row(builder: Any, tile: Any, r: Any) -> Any:
    return builder.load(builder.gep(cgutils.alloca_once_value(builder, tile), [_INT(0), r]))


def _dealt(builder: Any, rows: list[Any], parity: int) -> list[Any]:
    """The even or the odd entries of the rows, in half as many."""
    places = list(range(parity, 2 * WIDTH, 2))
    return [_shuffled(builder, a, b, places) for a, b in zip(rows[::2], rows[1::2], strict=True)]


@_define(np.transpose, TILE, TILE)
def _transpose(builder: Any, tile: Any) -> Any:
    rows = _rows(builder, tile)
    for _ in range(WIDTH.bit_length() - 1):
        rows = _dealt(builder, rows, 0) + _dealt(builder, rows, 1)
    return cgutils.pack_array(builder, rows)


@_define(lanes.row_sums, LANES, TILE)
def _row_sums(builder: Any, tile: Any) -> Any:
    rows = _rows(builder, tile)
    while len(rows) > 1:
        rows = list(map(builder.fadd, _dealt(builder, rows, 0), _dealt(builder, rows, 1)))
    return rows[0]
