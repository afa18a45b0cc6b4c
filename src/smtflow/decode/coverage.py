"""Which source words are translated, and the future cost of the rest (Koehn et al. 2003).

Coverage is the first gap and a window of bits: bit `i` is word `gap + i`. The distortion limit keeps
every covered word near the gap, so both it and the cost tables are linear in the sentence's length.
The future cost also counts the fewest jumps that are still to be made (Moore and Quirk 2007).
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from smtflow.core.jit import inner, kernel
from smtflow.core.sequences import ABSENT

# The windows that a distortion limit of 6 allows. Their future costs are worked out once.
_COMMON_WINDOWS = 64


class JumpCosts(NamedTuple):
    """Estimated scores."""

    jump: float
    word: float


class FutureCosts(NamedTuple):
    """The best estimated score of a stretch of source words, over all ways to cut it into phrases."""

    inside: np.ndarray
    """[words + 1, distortion limit + 1]: by start and length."""
    to_end: np.ndarray
    """[words + 1]: from each word to the end."""
    known: np.ndarray
    """[words + 1, common windows]: the future cost from the gap on, or NaN until it is needed."""
    jumps: JumpCosts


@inner
def span_bits(gap: int, start: int, length: int) -> int:
    return ((1 << length) - 1) << (start - gap)


@inner
def cover(gap: int, window: int, start: int, length: int) -> tuple[int, int]:
    window |= span_bits(gap, start, length)
    filled = trailing_zeros(~window)
    return gap + filled, window >> filled


@inner
def future_cost(costs: FutureCosts, gap: int, window: int, end: int) -> float:
    """`end` is that of the last phrase."""
    jump, word = costs.jumps
    last = len(costs.to_end) - 1
    total = costs.known[gap, window] if window < _COMMON_WINDOWS else np.nan
    if np.isnan(total):
        total, position, rest = 0.0, gap, window
        while rest:
            length = trailing_zeros(rest)
            covered = trailing_zeros(~(rest >> length))
            total += costs.inside[position, length]
            position, rest = position + length + covered, rest >> length + covered
            total += (position < last) * (jump + word * covered)
        total += costs.to_end[position]
        if window < _COMMON_WINDOWS:
            costs.known[gap, window] = total
    return total + ((end != gap) & (gap < last)) * (jump + word * abs(end - gap))


@kernel
def _fill(
    spans: np.ndarray,
    phrase_offsets: np.ndarray,
    estimates: np.ndarray,
    inside: np.ndarray,
    to_end: np.ndarray,
) -> None:
    inside[len(spans), 0] = to_end[len(spans)] = 0.0
    for start in range(len(spans) - 1, -1, -1):
        inside[start, 0] = 0.0
        to_end[start] = -np.inf
        for first in range(1, spans.shape[1] + 1):
            if spans[start, first - 1] == ABSENT:
                continue
            best = estimates[phrase_offsets[spans[start, first - 1]]]
            to_end[start] = max(to_end[start], best + to_end[start + first])
            for length in range(first, inside.shape[1]):
                inside[start, length] = max(
                    inside[start, length], best + inside[start + first, length - first]
                )


def future_costs(
    spans: np.ndarray, phrase_offsets: np.ndarray, estimates: np.ndarray, limit: int, jumps: JumpCosts
) -> FutureCosts:
    """The tables of one sentence. The first option of each phrase must be its best."""
    rows = len(spans) + 1
    inside, to_end = np.full((rows, limit + 1), -np.inf), np.empty(rows)
    _fill(spans, phrase_offsets, estimates, inside, to_end)
    return FutureCosts(inside, to_end, np.full((rows, _COMMON_WINDOWS), np.nan), jumps)


@kernel
def _mark_starts(spans: np.ndarray, walls: np.ndarray, limit: int, starts: np.ndarray) -> None:
    reach = len(spans)
    for gap in range(len(spans) - 1, -1, -1):
        reach = min(reach, gap if walls[gap] else gap + limit)
        for column in range(spans.shape[1]):
            starts[gap, column] = 0
            for start in range(gap, max(gap + 1, reach - column)):
                starts[gap, column] |= (spans[start, column] != ABSENT) << start - gap


def allowed_starts(spans: np.ndarray, walls: np.ndarray, limit: int) -> np.ndarray:
    """[first gap, length less one]: a window with a bit for each word at which such a phrase may start.

    One that starts beyond the gap must end before a wall, and where a jump can return to the gap.
    """
    starts = np.empty(spans.shape, np.int64)
    _mark_starts(spans, walls, limit, starts)
    return starts
