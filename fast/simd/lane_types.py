"""The types of `lanes` as Numba and LLVM see them, and how a function on them is given its instructions."""

import itertools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from lassoproof.fast.simd.lanes import WIDTH


class _Value(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, layout: Any) -> None:
        self.layout = layout
        super().__init__(name)


class Spans(types.SimpleIteratorType):  # type: ignore[misc]
    layout = ir.LiteralStructType([cgutils.intp_t.as_pointer(), cgutils.intp_t])  # The next start, and the stop.


for _class in (_Value, Spans):
    register_model(_class)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.layout))

DOUBLE, INDEX, INT = ir.DoubleType(), cgutils.intp_t, cgutils.int32_t
VECTOR, _BITS = ir.VectorType(DOUBLE, WIDTH), ir.VectorType(cgutils.bool_t, WIDTH)
LANES, TILE, MASK = _Value("Lanes", VECTOR), _Value("Tile", ir.ArrayType(VECTOR, WIDTH)), _Value("Mask", _BITS)
SPAN = _Value("Span", ir.ArrayType(INDEX, 2))  # The start, and how many entries are left from there.
STARTS = _Value("Starts", ir.ArrayType(INDEX, WIDTH))
SPANS, WHOLE_SPANS = Spans("Spans", SPAN), Spans("WholeSpans", SPAN)
NUMBER, INTEGER = types.float64, types.intp
FLOATS = [types.Array(NUMBER, dimensions, "C", readonly=fixed) for dimensions in (1, 2) for fixed in (False, True)]

Writer = Callable[..., Any]
_signatures: dict[Any, dict[tuple[Any, ...], Any]] = {}


def define(function: Any, result: Any, *parameters: Any) -> Callable[[Writer], Writer]:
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


def call(builder: Any, name: str, result: Any, *arguments: Any, flags: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments, fastmath=flags)


def shuffled(builder: Any, first: Any, second: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(INT, WIDTH)(places))


def spread(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    vector = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, INT(0))
    return shuffled(builder, vector, vector, [0] * WIDTH)


def unpacked(builder: Any, value: Any) -> list[Any]:
    return list(cgutils.unpack_tuple(builder, value))
