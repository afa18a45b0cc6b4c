"""The k best orders that swaps of neighbouring blocks can reach (Wu 1997; Tromble and Eisner 2009).

An order scores the gains of all the pairs that it turns round, less a cost for each swap. A span is built
straight or swapped from two parts, and its right part is never built in the same way as itself, so each order
has one tree. Only a sentence's prefixes may be wider than the band, so time and memory are linear in length.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.reorder.order import Orders, Units

# A span's lists: its best orders that are not straight at the top, not swapped at the top, and of any kind.
_SWAPPED, _STRAIGHT, _ANY = range(3)
_KINDS = 3
# The lists of a sentence's prefixes take the place of the spans of no width.
_PREFIX = 0


class _Chart(NamedTuple):
    scores: np.ndarray
    """[end, width, kind, k], falling, and -inf where there are fewer orders."""
    steps: np.ndarray
    """Likewise: the right part's width, the ranks of the two parts and whether they swap, a byte each."""
    inside: np.ndarray
    """[end, width]: the sum of the gains of all pairs in the span."""
    stack: np.ndarray
    """[units, 5]: the end, width, kind and rank of parts yet to be read, and their new place."""


class _Found(NamedTuple):
    units: np.ndarray
    """[k, units]: the unit at each new place."""
    scores: np.ndarray
    """[sentences, k]"""


@inner
def _offer(chart: _Chart, cell: tuple, left: tuple, right: tuple, gain: float, step: int) -> None:
    """Put the best joins of an order of the part `left` and one of `right` among those of `cell`."""
    scores, steps, last = chart.scores[cell], chart.steps[cell], chart.scores.shape[3] - 1
    lefts, rights = chart.scores[left], chart.scores[right]
    for left_rank in range(last + 1):
        if lefts[left_rank] + rights[0] + gain <= scores[last]:
            break
        for right_rank in range(last + 1):
            score, rank = lefts[left_rank] + rights[right_rank] + gain, last
            if score <= scores[last]:
                break
            while rank and scores[rank - 1] < score:
                scores[rank], steps[rank] = scores[rank - 1], steps[rank - 1]
                rank -= 1
            scores[rank], steps[rank] = score, step | left_rank << 8 | right_rank << 16


@inner
def _merge_kinds(chart: _Chart, end: int, width: int) -> None:
    scores, steps = chart.scores[end, width], chart.steps[end, width]
    straight = swapped = 0
    for rank in range(scores.shape[1]):
        if scores[_STRAIGHT, straight] >= scores[_SWAPPED, swapped]:
            scores[_ANY, rank], steps[_ANY, rank] = scores[_STRAIGHT, straight], steps[_STRAIGHT, straight]
            straight += 1
        else:
            scores[_ANY, rank], steps[_ANY, rank] = scores[_SWAPPED, swapped], steps[_SWAPPED, swapped]
            swapped += 1


@inner
def _fill(chart: _Chart, gains: np.ndarray, walls: np.ndarray, swap_cost: float) -> None:
    scores, inside, free = chart.scores, chart.inside, 0
    for end in range(1, len(walls) + 1):
        free = 0 if walls[end - 1] else free + 1
        widest = max(min(free, gains.shape[1]), 1)
        for width in range(widest + 1):
            for kind in range(_KINDS):
                for rank in range(scores.shape[3]):
                    scores[end, width, kind, rank] = 0 if width == 1 and rank == 0 else -np.inf
        with_last = 0.0
        for width in range(2, widest + 1):
            with_last += gains[end - width, width - 1]
            inside[end, width] = inside[end - 1, width - 1] + with_last
            straight, swapped = (end, width, _STRAIGHT), (end, width, _SWAPPED)
            for right in range(1, width):
                left = end - right, width - right, _ANY
                gain = inside[end, width] - inside[end - right, width - right] - inside[end, right]
                _offer(chart, straight, left, (end, right, _SWAPPED), 0.0, right)
                _offer(chart, swapped, left, (end, right, _STRAIGHT), gain - swap_cost, right | 1 << 24)
            _merge_kinds(chart, end, width)
        for right in range(1, widest + 1):
            _offer(
                chart, (end, _PREFIX, _ANY), (end - right, _PREFIX, _ANY), (end, right, _SWAPPED), 0.0, right
            )


@inner
def _push(stack: np.ndarray, size: int, part: tuple) -> int:
    stack[size, 0], stack[size, 1], stack[size, 2], stack[size, 3], stack[size, 4] = part
    return size + 1


@inner
def _read_order(chart: _Chart, length: int, rank: int, order: np.ndarray) -> None:
    stack = chart.stack
    size = _push(stack, 0, (length, _PREFIX, _ANY, rank, 0))
    while size:
        size -= 1
        end, width, place = stack[size, 0], stack[size, 1], stack[size, 4]
        if width == 1:
            order[place] = end - 1
        elif end:
            step = chart.steps[end, width, stack[size, 2], stack[size, 3]]
            right, swaps = step & 0xFF, step >> 24
            left = width - right if width else _PREFIX
            left_place = place + right * swaps
            right_place = place if swaps else place + (left if width else end - right)
            size = _push(stack, size, (end - right, left, _ANY, step >> 8 & 0xFF, left_place))
            kind = _STRAIGHT if swaps else _SWAPPED
            size = _push(stack, size, (end, right, kind, step >> 16 & 0xFF, right_place))


@kernel
def _search(chart: _Chart, gains: np.ndarray, units: Units, swap_cost: float, found: _Found) -> None:
    for sentence in range(len(units.offsets) - 1):
        start, end = units.offsets[sentence], units.offsets[sentence + 1]
        _fill(chart, gains[start:end], units.walls[start:end], swap_cost)
        for rank in range(len(found.units)):
            found.scores[sentence, rank] = chart.scores[end - start, _PREFIX, _ANY, rank]
            if found.scores[sentence, rank] > -np.inf:
                _read_order(chart, end - start, rank, found.units[rank, start:end])


def _between_units(gains: np.ndarray, units: Units) -> np.ndarray:
    if len(units.walls) == len(gains):
        return gains
    unit_of = np.repeat(np.arange(len(units.walls)), np.diff(units.tokens))
    tokens, distances = np.nonzero(gains)
    span, lefts = gains.shape[1], unit_of[tokens]
    cells = lefts * span + unit_of[tokens + distances] - lefts
    sums = np.bincount(cells, gains[tokens, distances], len(units.walls) * span)
    return sums.reshape(-1, span).astype(np.float32)


def best_orders(gains: np.ndarray, units: Units, swap_cost: float, k: int) -> Orders:
    """`gains[i, d]`, float32, is for putting token i + d before token i, and 0 past the sentence's end."""
    lengths = np.diff(units.offsets)
    longest = int(lengths.max(initial=0))
    shape = (longest + 1, min(longest, gains.shape[1]) + 1, _KINDS, k)
    stack = np.empty((longest + 2, 5), np.int64)
    chart = _Chart(np.empty(shape), np.empty(shape, np.int32), np.zeros(shape[:2]), stack)
    chart.scores[0, _PREFIX, _ANY] = [0] + [-np.inf] * (k - 1)
    found = _Found(np.empty((k, len(units.walls)), np.int64), np.empty((len(lengths), k)))
    _search(chart, _between_units(gains, units), units, float(swap_cost), found)

    exists = found.scores > -np.inf
    sentences, ranks = np.nonzero(exists)
    firsts, counts = units.offsets[sentences], lengths[sentences]
    moved = found.units.ravel()[span_positions(ranks * len(units.walls) + firsts, counts)]
    moved += np.repeat(firsts, counts)
    starts = units.tokens[moved] - np.repeat(units.tokens[firsts], counts)
    positions = span_positions(starts, np.diff(units.tokens)[moved]).astype(np.int32)
    return Orders(
        Ragged(positions, offsets_of(np.diff(units.tokens[units.offsets])[sentences])),
        offsets_of(exists.sum(axis=1)),
        (found.scores - found.scores[:, :1])[exists],
    )
