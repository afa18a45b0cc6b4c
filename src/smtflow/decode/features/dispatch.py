"""Runs the compiled function of each scorer in a tuple, chosen by its type when the search is compiled.

A function passed as an argument would miss the disk cache. Unrolling the tuple by recursion would compile
the later functions again at every level.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from smtflow.core.jit import inner


class Registered(NamedTuple):
    function: Callable[..., Any]
    state_size: int
    width: int
    spells: bool


REGISTERED: dict[type, Registered] = {}


@inner
def _order_reading(readings: Any, row: int, column: int, start: int, count: int, before: Any) -> int:
    reading = readings[row, column]
    reading["start"], reading["end"], reading["state"] = start, start + count, before[0]
    return start + count


class _Typed(NamedTuple):
    """A value in the code that is being written, with its Numba type."""

    kind: Any
    value: Any


class _Writer(NamedTuple):
    context: Any
    builder: Any

    def integer(self, value: int) -> _Typed:
        return _Typed(types.int64, self.context.get_constant(types.int64, value))

    def items(self, whole: _Typed) -> list[_Typed]:
        return list(map(_Typed, whole.kind, cgutils.unpack_tuple(self.builder, whole.value, len(whole.kind))))

    def tail(self, array: _Typed, start: _Typed) -> _Typed:
        """`array[start:]`, with no check of the bounds."""
        view = self.context.make_array(array.kind)(self.context, self.builder, array.value)
        view.data = self.builder.gep(view.data, [start.value])
        view.nitems = self.builder.sub(view.nitems, start.value)
        view.shape = cgutils.pack_array(self.builder, [view.nitems])
        return _Typed(array.kind, view._getvalue())

    def number(self, array: _Typed, index: int) -> Any:
        """`array[index]` as a float64."""
        data = self.context.make_array(array.kind)(self.context, self.builder, array.value).data
        value = self.builder.load(self.builder.gep(data, [self.integer(index).value]))
        return self.context.cast(self.builder, value, array.kind.dtype, types.float64)

    def call(self, function: Any, *arguments: _Typed) -> _Typed:
        typing, (kinds, values) = self.context.typing_context, zip(*arguments, strict=True)
        kind = typing.resolve_value_type(function)
        signature = kind.get_call_type(typing, kinds, {})
        return _Typed(signature.return_type, self.context.get_function(kind, signature)(self.builder, values))


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    write, total = _Writer(context, builder), context.get_constant(types.float64, 0.0)
    scorers, weights, move, states, values, script = map(_Typed, signature.args, arguments)
    if script.kind != types.none:
        words, written, readings, column = write.items(script)
    first_state = first_value = row = 0
    for scorer in write.items(scorers):
        own = REGISTERED[scorer.kind.instance_class]
        before, after = (write.tail(state, write.integer(first_state)) for state in write.items(states))
        given = scorer, move, before, after, write.tail(values, write.integer(first_value))
        if own.spells:
            count = write.call(own.function, *given, write.tail(words, written))
            written = write.call(_order_reading, readings, write.integer(row), column, written, count, before)
            row += 1
        else:
            write.call(own.function, *given)
        for value in range(first_value + own.spells, first_value + own.width):
            total = builder.fadd(
                total, builder.fmul(*(write.number(each, value) for each in (weights, values)))
            )
        first_state, first_value = first_state + own.state_size, first_value + own.width
    if script.kind == types.none:
        return total
    return context.make_tuple(builder, signature.return_type, [total, written.value])


@intrinsic
def score_move(
    _typing_context: Any, scorers: Any, weights: Any, move: Any, states: Any, values: Any, script: Any
) -> tuple:
    """Run each scorer on its own part of `states`, which are those before and after, and of `values`.

    `script` is None unless there may be n-gram features. It is their words, how many of those are written, a
    row of readings for each such feature, and the move's column in those. Returns the weighted sum of the
    values, less those still to be read; with a script, also how many words are written then.
    """
    result = types.float64 if script == types.none else types.Tuple([types.float64, types.int64])
    return result(scorers, weights, move, states, values, script), _generate
