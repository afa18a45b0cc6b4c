"""The kernels that count the pieces of a proportion (Stroppa and Yvon's degree) and solve for its last term.

x : y :: z : t holds when the four can be cut into aligned pieces, each either STRAIGHT (x = y, z = t) or
CROSSED (x = z, y = t). Having read i, j, k and d symbols of them, i + d = j + k. So a prefix of t has one
layer [i, j, kind]: the fewest pieces that get there, the last being of that kind. A check runs through the
layers of t. The solver walks the tree of prefixes, pruned by the exact cost of the rest, and so meets each
solution once and no dead end. Both take time cubic in the length.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel

MAX_SYMBOLS = 200
NEVER = 10_000
"""The pieces of a proportion that does not hold."""
STRAIGHT, CROSSED = 0, 1
_NO_SYMBOL = 2**31 - 1

Terms = tuple[np.ndarray, np.ndarray, np.ndarray]
"""x, y and z, as int32 symbols."""


class Tables(NamedTuple):
    layers: np.ndarray
    """int16 [d, i, j, kind]"""
    rest: np.ndarray
    """int16 [i, j, k, kind]: the fewest further pieces that use up x, y and z."""
    prefix: np.ndarray
    """int32 [d]"""


class Solutions(NamedTuple):
    symbols: np.ndarray
    """int32 [solutions, room]; all solutions of an equation have the length |y| + |z| - |x|."""
    pieces: np.ndarray
    """int64 [solutions]"""


def tables_for(longest: int) -> Tables:
    """Room for terms x, y and z of up to `longest` symbols."""
    size = longest + 1
    return Tables(
        np.empty((2 * size, size, size, 2), np.int16),
        np.empty((size, size, size, 2), np.int16),
        np.empty(2 * size, np.int32),
    )


def room_for(solutions: int, longest: int) -> Solutions:
    return Solutions(np.empty((solutions, 2 * longest), np.int32), np.empty(solutions, np.int64))


@kernel
def _fill_layer(terms: Terms, layers: np.ndarray, depth: int, symbol: int) -> int:
    """The layer of the prefix whose `depth`-th symbol is `symbol`. Returns its least cell."""
    x, y, z = terms
    least = NEVER
    for i in range(len(x) + 1):
        for j in range(max(0, depth + i - len(z)), min(len(y), depth + i) + 1):
            k = depth + i - j
            straight = crossed = 1 if depth + i == 0 else NEVER
            if i and j and x[i - 1] == y[j - 1]:
                straight = layers[depth, i - 1, j - 1, STRAIGHT]
            if i and k and x[i - 1] == z[k - 1]:
                crossed = layers[depth, i - 1, j, CROSSED]
            if depth and k and z[k - 1] == symbol:
                straight = min(straight, layers[depth - 1, i, j, STRAIGHT])
            if depth and j and y[j - 1] == symbol:
                crossed = min(crossed, layers[depth - 1, i, j - 1, CROSSED])
            layers[depth, i, j, STRAIGHT] = min(straight, crossed + 1)
            layers[depth, i, j, CROSSED] = min(crossed, straight + 1)
            least = min(least, straight, crossed)
    return least


@inner
def _last_cell(terms: Terms, layers: np.ndarray, depth: int) -> int:
    i, j = len(terms[0]), len(terms[1])
    return min(layers[depth, i, j, STRAIGHT], layers[depth, i, j, CROSSED])


@kernel
def count_pieces(terms: Terms, t: np.ndarray, layers: np.ndarray, most: int) -> int:
    """The fewest pieces of x : y :: z : t, or `NEVER` if it needs more than `most`."""
    if len(terms[0]) + len(t) != len(terms[1]) + len(terms[2]):
        return NEVER
    for depth in range(len(t) + 1):
        if _fill_layer(terms, layers, depth, t[depth - 1] if depth else 0) > most:
            return NEVER
    pieces = _last_cell(terms, layers, len(t))
    return pieces if pieces <= most else NEVER


@inner
def _fill_rest(terms: Terms, rest: np.ndarray) -> None:
    x, y, z = terms
    for i in range(len(x), -1, -1):
        for j in range(len(y), -1, -1):
            for k in range(len(z), -1, -1):
                straight = crossed = 0 if i + j + k == len(x) + len(y) + len(z) else NEVER
                if k < len(z):
                    straight = rest[i, j, k + 1, STRAIGHT]
                if j < len(y):
                    crossed = rest[i, j + 1, k, CROSSED]
                if i < len(x) and j < len(y) and x[i] == y[j]:
                    straight = min(straight, rest[i + 1, j + 1, k, STRAIGHT])
                if i < len(x) and k < len(z) and x[i] == z[k]:
                    crossed = min(crossed, rest[i + 1, j, k + 1, CROSSED])
                rest[i, j, k, STRAIGHT] = min(straight, crossed + 1)
                rest[i, j, k, CROSSED] = min(crossed, straight + 1)


@inner
def _next_symbol(terms: Terms, tables: Tables, depth: int, budget: int) -> int:
    """The least symbol above `prefix[depth]` that leads to a solution of at most `budget` pieces."""
    x, y, z = terms
    layers, rest, prefix = tables
    tried, best = prefix[depth], _NO_SYMBOL
    for i in range(len(x) + 1):
        for j in range(max(0, depth + i - len(z)), min(len(y), depth + i) + 1):
            k = depth + i - j
            straight, crossed = layers[depth, i, j, STRAIGHT], layers[depth, i, j, CROSSED]
            if k < len(z) and straight + rest[i, j, k + 1, STRAIGHT] <= budget and tried < z[k] < best:
                best = z[k]
            if j < len(y) and crossed + rest[i, j + 1, k, CROSSED] <= budget and tried < y[j] < best:
                best = y[j]
    return best


@kernel
def find_solutions(terms: Terms, tables: Tables, most: int, slack: int, found: Solutions) -> int:
    """Fill `found`, by pieces and then by symbols, and return the count.

    Solutions have at most `most` pieces, and at most `slack` more than the best.
    """
    layers, rest, prefix = tables
    length = len(terms[1]) + len(terms[2]) - len(terms[0])
    _fill_rest(terms, rest)
    fewest = 1 + min(rest[0, 0, 0, STRAIGHT], rest[0, 0, 0, CROSSED])
    count = 0
    for budget in range(fewest, min(most, fewest + slack) + 1):
        depth = symbol = count * 0  # Not a literal, for which the callees would be compiled again.
        while depth >= 0:
            if symbol != _NO_SYMBOL:
                _fill_layer(terms, layers, depth, symbol)
                prefix[depth] = -1
            if depth == length and _last_cell(terms, layers, length) == budget:
                for position in range(length):
                    found.symbols[count, position] = prefix[position]
                found.pieces[count] = budget
                count += 1
                if count == len(found.pieces):
                    return count
            symbol = prefix[depth] = _next_symbol(terms, tables, depth, budget)
            depth += -1 if symbol == _NO_SYMBOL else 1
    return count
