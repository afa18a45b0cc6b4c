"""Link posteriors under the HMM of Vogel, Ney and Tillmann (1996), in one direction.

The state is the given position of the last link: 0 at the start, 1 to I for the words, and I + 1 after a
last step that emits nothing. The null word emits without moving (Och and Ney 2003).

    p(k → k') = (near(k' - k | word at k) + far(word at k) / (I + 1)) / Z(k)

`near` is zero beyond 16 jumps, so a step costs 16 I rather than I². Rows are whole vectors of lanes, with a
margin on each side; whatever a margin holds is multiplied by a zero of `near`.
"""

from typing import NamedTuple

import numpy as np

from smtflow.align.grid import Cells
from smtflow.align.hmm.model import FARTHEST_BACK, JUMPS, START_CLASS
from smtflow.core.jit import inner, kernel
from smtflow.core.simd import LANES, add, lane_sum, load, multiply, multiply_add, spread, store

COUNT_UNIT = 2.0**20
"""One link. Counts are integers, which add up alike in any order."""
# Keeps float32 products clear of the slow denormal range.
_FLOOR = 1e-15


class Chain(NamedTuple):
    """The parameters of one direction over a batch."""

    jumps: np.ndarray
    jump_classes: np.ndarray
    """For each given token."""
    null_weights: np.ndarray
    """For each generated token, in the emissions' units."""
    is_transposed: bool
    """Whether the emissions come as [given position, generated position]."""


class ChainCounts(NamedTuple):
    """int64 in `COUNT_UNIT`s."""

    jumps: np.ndarray
    """Beside `Chain.jumps`, or empty to skip them."""
    nulls: np.ndarray
    """For each generated token."""
    log_likelihoods: np.ndarray
    """For each sentence."""


class _Trellis(NamedTuple):
    """Flat [rows, width]. The first six have a row for each step, and `near` one for each jump."""

    emitted: np.ndarray
    """Emissions, and then posteriors."""
    occupied: np.ndarray
    """The scaled forward probability of each state before the step."""
    linked: np.ndarray
    """The part of the next row of `occupied` that has just linked, not yet scaled."""
    onward: np.ndarray
    """Scale × emission × backward probability."""
    nulls: np.ndarray
    scales: np.ndarray
    near: np.ndarray
    """By the state that the jump leaves."""
    far: np.ndarray
    far_counts: np.ndarray
    backward: np.ndarray


@inner
def _width(words: int) -> int:
    return (words + 2 + LANES - 1) // LANES * LANES + 2 * LANES


@inner
def _set_jumps(t: _Trellis, jumps: np.ndarray, classes: np.ndarray, width: int) -> None:
    for k in range(0, JUMPS * width, LANES):
        store(t.near, k, spread(0))
    for k in range(0, width, LANES):
        store(t.far, k, spread(0))
        store(t.far_counts, k, spread(0))
        store(t.occupied, k, spread(0))
        store(t.backward, k, spread(1))
    t.occupied[LANES] = 1
    for state in range(len(classes) + 1):
        row = jumps[classes[state - 1] if state else START_CLASS]
        low, high = max(0, FARTHEST_BACK + 1 - state), min(JUMPS, len(classes) + 2 + FARTHEST_BACK - state)
        total = row[JUMPS]
        for jump in range(low, high):
            total += row[np.uint64(jump)]
        scale = np.float32(1) / total
        for jump in range(low, high):
            t.near[np.uint64(jump * width + LANES + state)] = row[np.uint64(jump)] * scale
        t.far[LANES + state] = row[JUMPS] * scale / np.float32(len(classes) + 1)


@inner
def _forward(t: _Trellis, steps: int, width: int) -> float:
    """Returns the log likelihood."""
    log_likelihood, product, anywhere = 0.0, 1.0, t.far[LANES]
    for step in range(steps):
        row, total = step * width, spread(0)
        for k in range(LANES, width - LANES, LANES):
            even, odd = spread(anywhere), spread(0)
            for jump in range(0, JUMPS, 2):
                origin = k + FARTHEST_BACK - jump
                even = multiply_add(load(t.occupied, row + origin), load(t.near, jump * width + origin), even)
                origin -= 1
                odd = multiply_add(
                    load(t.occupied, row + origin), load(t.near, (jump + 1) * width + origin), odd
                )
            linked = multiply(add(even, odd), load(t.emitted, row + k))
            store(t.linked, row + k, linked)
            total = add(total, linked)
        probability = lane_sum(total) + t.nulls[step]
        product *= probability
        if not 1e-200 < product < 1e200:
            log_likelihood, product = log_likelihood + np.log(product), 1.0
        t.scales[step] = np.float32(1) / probability
        null, scale, total = spread(t.nulls[step]), spread(t.scales[step]), spread(0)
        for k in range(LANES, width - LANES, LANES):
            occupied = multiply_add(load(t.occupied, row + k), null, load(t.linked, row + k))
            occupied = multiply_add(occupied, scale, spread(_FLOOR))
            store(t.occupied, row + width + k, occupied)
            total = multiply_add(occupied, load(t.far, k), total)
        anywhere = lane_sum(total)
    return log_likelihood + np.log(product)


@inner
def _backward(t: _Trellis, steps: int, width: int) -> None:
    for step in range(steps - 1, -1, -1):
        row, scale, total = step * width, spread(t.scales[step]), spread(0)
        for k in range(LANES, width - LANES, LANES):
            scaled = multiply(load(t.backward, k), scale)
            onward = multiply(scaled, load(t.emitted, row + k))
            store(t.onward, row + k, onward)
            store(t.emitted, row + k, multiply(scaled, load(t.linked, row + k)))
            total = add(total, onward)
        anywhere, stay = spread(lane_sum(total)), spread(t.nulls[step] * t.scales[step])
        for k in range(LANES, width - LANES, LANES):
            even, odd = multiply(anywhere, load(t.far, k)), multiply(stay, load(t.backward, k))
            for jump in range(0, JUMPS, 2):
                goal = row + k + jump - FARTHEST_BACK
                even = multiply_add(load(t.onward, goal), load(t.near, jump * width + k), even)
                odd = multiply_add(load(t.onward, goal + 1), load(t.near, (jump + 1) * width + k), odd)
            store(t.backward, k, add(even, odd))
            store(t.far_counts, k, multiply_add(load(t.occupied, row + k), anywhere, load(t.far_counts, k)))


@inner
def _count_jumps(t: _Trellis, steps: int, width: int, classes: np.ndarray, counts: np.ndarray) -> None:
    for k in range(LANES, width - LANES, LANES):
        for jump in range(0, JUMPS, 2):
            even, odd = spread(0), spread(0)
            for cell in range(k, steps * width, width):
                occupied = load(t.occupied, cell)
                even = multiply_add(occupied, load(t.onward, cell + jump - FARTHEST_BACK), even)
                odd = multiply_add(occupied, load(t.onward, cell + jump + 1 - FARTHEST_BACK), odd)
            store(t.near, jump * width + k, multiply(even, load(t.near, jump * width + k)))
            store(t.near, (jump + 1) * width + k, multiply(odd, load(t.near, (jump + 1) * width + k)))
    for state in range(len(classes) + 1):
        row, k = counts[classes[state - 1] if state else START_CLASS], LANES + state
        for jump in range(JUMPS):
            row[jump] += np.int64(t.near[np.uint64(jump * width + k)] * np.float32(COUNT_UNIT))
        row[JUMPS] += np.int64(t.far_counts[k] * t.far[k] * COUNT_UNIT)


@kernel
def _run(chain: Chain, cells: Cells, t: _Trellis, counts: ChainCounts) -> None:
    for sentence in range(len(cells.starts) - 1):
        first, start = cells.offsets[sentence], cells.starts[sentence]
        classes = chain.jump_classes[cells.given_offsets[sentence] : cells.given_offsets[sentence + 1]]
        length, words, width = cells.offsets[sentence + 1] - first, len(classes), _width(len(classes))
        if length * words == 0:
            continue
        _set_jumps(t, chain.jumps, classes, width)
        for k in range(0, (length + 1) * width, LANES):
            store(t.emitted, k, spread(0))
        down, across = (1, length) if chain.is_transposed else (words, 1)
        for j in range(length):
            t.nulls[j] = chain.null_weights[first + j]
            for i in range(words):
                t.emitted[np.uint64(j * width + LANES + 1 + i)] = cells.values[
                    np.uint64(start + j * down + i * across)
                ]
        t.nulls[length], t.emitted[length * width + LANES + words + 1] = 0, 1

        counts.log_likelihoods[sentence] = np.int64(_forward(t, length + 1, width) * COUNT_UNIT)
        _backward(t, length + 1, width)
        if len(counts.jumps):
            _count_jumps(t, length + 1, width, classes, counts.jumps)
        for j in range(length):
            total = spread(0)
            for k in range(LANES, width - LANES, LANES):
                total = add(total, load(t.emitted, j * width + k))
            counts.nulls[first + j] = np.int64(max(1 - lane_sum(total), 0) * COUNT_UNIT)
            for i in range(words):
                cells.values[np.uint64(start + j * words + i)] = t.emitted[
                    np.uint64(j * width + LANES + 1 + i)
                ]


def _aligned_zeros(size: int) -> np.ndarray:
    """A vector that straddles two cache lines costs two reads."""
    zeros = np.zeros(size + LANES, np.float32)
    return zeros[-zeros.ctypes.data // zeros.itemsize % LANES :][:size]


def forward_backward(chain: Chain, cells: Cells, count_jumps: bool) -> ChainCounts:
    """Turn the emissions in `cells` into posteriors, in place."""
    lengths, widths = np.diff(cells.offsets), _width(np.diff(cells.given_offsets))  # type: ignore[arg-type]
    widest, table = np.max(widths, initial=0), np.max((lengths + 2) * widths, initial=0)
    sizes = [table] * 4 + [lengths.max(initial=0) + 1] * 2 + [JUMPS * widest] + [widest] * 3
    trellis = _Trellis(*map(_aligned_zeros, sizes))
    counts = ChainCounts(
        np.zeros(chain.jumps.shape if count_jumps else (0, 0), np.int64),
        np.zeros(cells.offsets[-1], np.int64),
        np.zeros(len(lengths), np.int64),
    )
    _run(chain, cells, trellis, counts)
    return counts
