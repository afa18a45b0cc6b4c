"""Eight float32 lanes as one value in compiled code.

The compiler vectorises only long loops, and a sentence is short. These map to whatever vector
instructions the processor has, and always add in the same order.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _shuffle(builder: Any, vector: Any, order: Callable[[int], int]) -> Any:
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, LANES), [order(lane) for lane in range(LANES)])
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def load(_typing_context: Any, array: Any, index: Any) -> tuple:
    """`array[index:index + LANES]` of a flat float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(array, types.int64), generate


@intrinsic
def store(_typing_context: Any, array: Any, index: Any, lanes: Any) -> tuple:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, lanes), generate


@intrinsic
def spread(_typing_context: Any, value: Any) -> tuple:
    """One number in every lane."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], cgutils.int32_t(0))
        return _shuffle(builder, first, lambda _: 0)

    return _LANES(types.float32), generate


@intrinsic
def add(_typing_context: Any, left: Any, right: Any) -> tuple:
    return _LANES(left, right), lambda _context, builder, _signature, arguments: builder.fadd(*arguments)


@intrinsic
def multiply(_typing_context: Any, left: Any, right: Any) -> tuple:
    return _LANES(left, right), lambda _context, builder, _signature, arguments: builder.fmul(*arguments)


@intrinsic
def multiply_add(_typing_context: Any, left: Any, right: Any, addend: Any) -> tuple:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(fused, arguments)

    return _LANES(left, right, addend), generate


@intrinsic
def lane_sum(_typing_context: Any, lanes: Any) -> tuple:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        for distance in (4, 2, 1):
            vector = builder.fadd(vector, _shuffle(builder, vector, distance.__xor__))
        return builder.extract_element(vector, cgutils.int32_t(0))

    return types.float32(lanes), generate


@intrinsic
def count_bits(_typing_context: Any, bits: Any) -> tuple:
    return bits(bits), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])
