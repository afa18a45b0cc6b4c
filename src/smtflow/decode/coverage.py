"""Which source words are translated, and the future cost of the rest (Koehn et al. 2003).

Coverage is the first gap and a window of bits: bit `i` is word `gap + i`. The distortion limit keeps
every covered word near the gap, so both it and the cost tables are linear in the sentence's length.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from smtflow.core.jit import inner, lean_kernel
from smtflow.core.sequences import ABSENT


class FutureCosts(NamedTuple):
    """The best estimated score of a stretch of source words, over all ways to cut it into phrases."""

    inside: np.ndarray
    """[words + 1, distortion limit + 1]: by start and length."""
    to_end: np.ndarray
    """[words + 1]: from each word to the end."""


@inner
def span_bits(gap: int, start: int, length: int) -> int:
    return ((1 << length) - 1) << (start - gap)


@inner
def cover(gap: int, window: int, start: int, length: int) -> tuple[int, int]:
    window |= span_bits(gap, start, length)
    filled = trailing_zeros(~window)
    return gap + filled, window >> filled


@inner
def future_cost(costs: FutureCosts, gap: int, window: int) -> float:
    total = 0.0
    while window:
        length = trailing_zeros(window)
        total += costs.inside[gap, length]
        window >>= length
        covered = trailing_zeros(~window)
        window >>= covered
        gap += length + covered
    return total + costs.to_end[gap]


@lean_kernel
def _fill(spans: np.ndarray, phrase_offsets: np.ndarray, estimates: np.ndarray, costs: FutureCosts) -> None:
    inside, to_end = costs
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
    spans: np.ndarray, phrase_offsets: np.ndarray, estimates: np.ndarray, limit: int
) -> FutureCosts:
    """The tables of one sentence. The first option of each phrase must be its best."""
    costs = FutureCosts(np.full((len(spans) + 1, limit + 1), -np.inf), np.empty(len(spans) + 1))
    _fill(spans, phrase_offsets, estimates, costs)
    return costs
