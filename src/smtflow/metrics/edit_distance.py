"""Levenshtein distances between token sequences, 64 cells of the table at a time (Myers 1999).

A column of the table is held as two bit sets: the cells that are one more, and one less, than the cell
above. A longer hypothesis takes one pass for each 64 tokens, which hands its last row on to the next.
"""

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.ragged import Ragged

_BITS = 64
_ZERO, _ONE = np.uint64(0), np.uint64(1)


@kernel
def _distances(
    tokens: np.ndarray,
    rows: np.ndarray,
    hypotheses: np.ndarray,
    places: np.ndarray,
    steps: np.ndarray,
    distances: np.ndarray,
) -> None:
    """`places` gets each word's positions in the pass; `steps` the differences along the last row."""
    for number in range(len(hypotheses)):
        start, end = rows[hypotheses[number]], rows[hypotheses[number] + 1]
        for position in range(len(tokens)):
            steps[position] = 1
        for first in range(start, end, _BITS):
            size = min(_BITS, end - first)
            last = np.uint64(size - 1)
            for bit in range(size):
                places[tokens[first + bit]] |= _ONE << np.uint64(bit)
            for row in range(len(rows) - 1):
                more, less = ~_ZERO, _ZERO
                for position in range(rows[row], rows[row + 1]):
                    rise, fall = np.uint64(steps[position] > 0), np.uint64(steps[position] < 0)
                    equal = places[tokens[position]] | fall
                    level = (((equal & more) + more) ^ more) | equal | less
                    rises, falls = less | ~(level | more), more & level
                    steps[position] = np.int8(rises >> last & _ONE) - np.int8(falls >> last & _ONE)
                    rises, falls = rises << _ONE | rise, falls << _ONE | fall
                    more, less = falls | ~(level | rises), rises & level
            for bit in range(size):
                places[tokens[first + bit]] = _ZERO
        for row in range(len(rows) - 1):
            distance = end - start
            for position in range(rows[row], rows[row + 1]):
                distance += steps[position]
            distances[number, row] = distance


def edit_distances(sentences: Ragged, hypotheses: np.ndarray) -> np.ndarray:
    """[hypotheses, sentences]: from each of those rows to every row. The ids are int32, none negative."""
    tokens = sentences.values
    places, steps = np.zeros(tokens.max(initial=0) + 1, np.uint64), np.empty(len(tokens), np.int8)
    distances = np.empty((len(hypotheses), len(sentences)), np.int32)
    _distances(tokens, sentences.offsets, hypotheses, places, steps, distances)
    return distances
