"""A bidirectional LSTM layer (Hochreiter and Schmidhuber 1997) over a batch of sentences, and its gradient.

    i, f, o = σ(·),  z = tanh(·)  of  W x[t] + U h[t - 1] + b
    c[t] = f c[t - 1] + i z,    h[t] = o tanh(c[t])

The products with W are one matrix product for the whole batch, made by the caller. Arrays are float32
[tokens, 2 directions, units], with four times the units for the gates, in the order i, f, o, z.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.simd import LANES, load, multiply_add, spread, store

_HALF, _ONE = np.float32(0.5), np.float32(1)
_EDGE, _NINE, _CUBE = np.float32(3), np.float32(9), np.float32(27)


class States(NamedTuple):
    gates: np.ndarray
    """W x + b on entry, then the gates as tanh gives them, and after the backward pass their gradients."""
    outputs: np.ndarray
    cells: np.ndarray
    earlier_outputs: np.ndarray
    earlier_cells: np.ndarray


@inner
def squash(value: np.float32) -> np.float32:
    """A Padé approximant of tanh which, unlike tanh, the compiler can vectorise."""
    value = min(max(value, -_EDGE), _EDGE)
    return value * (_CUBE + value * value) / (_CUBE + _NINE * value * value)


@inner
def _add_product(vector: np.ndarray, matrix: np.ndarray, sums: np.ndarray) -> None:
    """`sums += vector @ matrix`, for a multiple of 32 sums."""
    for column in range(0, len(sums), 4 * LANES):
        first, second = load(sums, column), load(sums, column + LANES)
        third, fourth = load(sums, column + 2 * LANES), load(sums, column + 3 * LANES)
        for row in range(len(vector)):
            factor, start = spread(vector[row]), row * len(sums) + column
            first = multiply_add(factor, load(matrix, start), first)
            second = multiply_add(factor, load(matrix, start + LANES), second)
            third = multiply_add(factor, load(matrix, start + 2 * LANES), third)
            fourth = multiply_add(factor, load(matrix, start + 3 * LANES), fourth)
        store(sums, column, first)
        store(sums, column + LANES, second)
        store(sums, column + 2 * LANES, third)
        store(sums, column + 3 * LANES, fourth)


@inner
def _open(squashed: np.float32) -> np.float32:
    return _HALF + _HALF * squashed


@kernel
def run_forward(states: States, recurrent: np.ndarray, offsets: np.ndarray) -> None:
    """`recurrent` is U, [2, units, 4 units]. The earlier outputs and cells must be zero on entry."""
    units = states.cells.shape[2]
    for side in range(2):
        for sentence in range(len(offsets) - 1):
            start, end = offsets[sentence], offsets[sentence + 1]
            for step in range(end - start):
                token = end - 1 - step if side else start + step
                gates, cells = states.gates[token, side], states.cells[token, side]
                outputs, earlier = states.outputs[token, side], states.earlier_cells[token, side]
                _add_product(states.earlier_outputs[token, side], recurrent[side], gates)
                for gate in range(len(gates)):
                    gates[gate] = squash(gates[gate])
                enter, keep, show, news = gates, gates[units:], gates[2 * units :], gates[3 * units :]
                for unit in range(units):
                    cells[unit] = _open(keep[unit]) * earlier[unit] + _open(enter[unit]) * news[unit]
                    outputs[unit] = _open(show[unit]) * squash(cells[unit])
                if step + 1 < end - start:
                    following = token + 1 - 2 * side
                    for unit in range(0, units, LANES):
                        store(states.earlier_cells[following, side], unit, load(cells, unit))
                        store(states.earlier_outputs[following, side], unit, load(outputs, unit))


@kernel
def run_backward(
    states: States, transposed: np.ndarray, offsets: np.ndarray, errors: np.ndarray, carried: np.ndarray
) -> None:
    """`errors`, the gradient of the outputs, is used up. `carried` is zero, [2, sentences, units]."""
    units = states.cells.shape[2]
    for side in range(2):
        for sentence in range(len(offsets) - 1):
            start, end, carry = offsets[sentence], offsets[sentence + 1], carried[side, sentence]
            for step in range(end - start - 1, -1, -1):
                token = end - 1 - step if side else start + step
                gates, cells = states.gates[token, side], states.cells[token, side]
                error, earlier = errors[token, side], states.earlier_cells[token, side]
                enter, keep, show, news = gates, gates[units:], gates[2 * units :], gates[3 * units :]
                for unit in range(units):
                    shown, gate = squash(cells[unit]), show[unit]
                    carry[unit] += error[unit] * _open(gate) * (_ONE - shown * shown)
                    show[unit] = error[unit] * shown * _HALF * (_ONE - gate * gate)
                for unit in range(units):
                    cell, entering, kept, new = carry[unit], enter[unit], keep[unit], news[unit]
                    enter[unit] = cell * new * _HALF * (_ONE - entering * entering)
                    keep[unit] = cell * earlier[unit] * _HALF * (_ONE - kept * kept)
                    news[unit] = cell * _open(entering) * (_ONE - new * new)
                    carry[unit] = cell * _open(kept)
                if step:
                    _add_product(gates, transposed[side], errors[token - 1 + 2 * side, side])
