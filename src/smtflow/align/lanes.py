"""The operations on `smtflow.core.simd`'s lanes that only the aligner needs."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from smtflow.core.simd import LANES


@intrinsic
def minimum(_typing_context: Any, left: Any, right: Any) -> tuple:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)

    return left(left, right), generate


@intrinsic
def distance(_typing_context: Any, left: Any, right: Any) -> tuple:
    """`abs(left - right)`."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
        absolute = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fabs.v{LANES}f32")
        return builder.call(absolute, [builder.fsub(*arguments)])

    return left(left, right), generate


@intrinsic
def multiply_looked_up(_typing_context: Any, lanes: Any, table: Any, ids: Any, index: Any) -> tuple:
    """`lanes * table[ids[index:index + LANES]]`, for a flat float32 table and ids that are not negative."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, keys = (
            context.make_array(signature.args[place])(context, builder, arguments[place]).data
            for place in (1, 2)
        )
        keys, found = builder.gep(keys, [arguments[3]]), ir.Constant(arguments[0].type, None)
        for lane in map(cgutils.int32_t, range(LANES)):
            key = builder.zext(builder.load(builder.gep(keys, [lane])), cgutils.intp_t)
            found = builder.insert_element(found, builder.load(builder.gep(values, [key])), lane)
        return builder.fmul(arguments[0], found)

    return lanes(lanes, table, ids, types.int64), generate
