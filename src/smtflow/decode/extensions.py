"""The moves that could fill a stack, in one heap, ordered by an estimate that calls no costly feature.

An extension is a hypothesis and a span, with the option to try next. Once popped, it gives way to its
span's next option.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from smtflow.core.heap import entry, heapify, remove_top, sift_down, top_item
from smtflow.core.jit import inner
from smtflow.decode.coverage import FutureCosts, cover, future_cost
from smtflow.decode.features.base import Move
from smtflow.decode.features.dispatch import score_move

# A hypothesis is a row: these columns, then the features' states.
GAP, WINDOW, END, STATE = range(4)

# `base` is the estimate, less the option's.
_EXTENSION = np.dtype(
    [
        ("parent", "u4"),
        ("options_end", "u4"),
        ("option", "i8"),
        ("start", "i8"),
        ("length", "i8"),
        ("base", "f8"),
    ]
)


class Guide(NamedTuple):
    """The part of the model that orders the moves."""

    phrase_offsets: np.ndarray
    estimates: np.ndarray
    """Each option's score plus the search features' guesses, falling within a phrase."""
    scorers: tuple
    weights: np.ndarray
    """The scorers are those of the cheap features, whose states and weights come first."""


class Sentence(NamedTuple):
    spans: np.ndarray
    starts: np.ndarray
    """As `coverage.allowed_starts` gives them."""
    costs: FutureCosts
    distortion_limit: int


class Stacks(NamedTuple):
    rows: np.ndarray
    scores: np.ndarray
    kept: np.ndarray
    """[stacks, 1 + beam]: how many hypotheses each stack keeps, and then which."""


class Queue(NamedTuple):
    extensions: np.ndarray
    heap: np.ndarray
    spare_state: np.ndarray
    spare_values: np.ndarray


def new_queue(size: int, state_size: int, width: int) -> Queue:
    spares = np.empty(state_size, np.int64), np.empty(width, np.float32)
    return Queue(np.empty(size, _EXTENSION), np.empty(size, np.int64), *spares)


@inner
def list_extensions(guide: Guide, sentence: Sentence, stacks: Stacks, stack: int, queue: Queue) -> int:
    """Returns the size of the heap."""
    spans, count = sentence.spans, 0
    for length in range(1, min(stack, spans.shape[1]) + 1):
        for rank in range(stacks.kept[stack - length, 0]):
            parent = stacks.kept[stack - length, 1 + rank]
            before = stacks.rows[parent]
            gap, window, end = before[GAP], before[WINDOW], before[END]
            in_reach = (2 << sentence.distortion_limit + min(end - gap, 0)) - 1
            starts = sentence.starts[gap, length - 1] & in_reach
            for word in range(length):
                starts &= ~window >> word
            while starts:
                start, starts = gap + trailing_zeros(starts), starts & starts - 1
                phrase, extension = np.uint32(spans[start, length - 1]), queue.extensions[count]
                option = guide.phrase_offsets[phrase]
                extension["parent"], extension["start"], extension["length"] = parent, start, length
                extension["option"], extension["options_end"] = option, guide.phrase_offsets[phrase + 1]
                new_gap, new_window = cover(gap, window, start, length)
                move = Move(option, start, start + length, end, new_gap, stack == len(spans), gap, window)
                states = before[STATE:], queue.spare_state
                score = score_move(guide.scorers, guide.weights, move, states, queue.spare_values, None)
                score += stacks.scores[parent] + future_cost(sentence.costs, new_gap, new_window, move.end)
                extension["base"], queue.heap[count] = score, entry(score + guide.estimates[option], count)
                count += 1
    heapify(queue.heap, count)
    return count


@inner
def offer_next_option(estimates: np.ndarray, extensions: np.ndarray, heap: np.ndarray, size: int) -> int:
    """Pop the top extension's option. Returns the new size of the heap."""
    item = top_item(heap)
    extension = extensions[item]
    extension["option"] += 1
    if extension["option"] == extension["options_end"]:
        return remove_top(heap, size)
    sift_down(heap, size, 0, entry(extension["base"] + estimates[extension["option"]], item))
    return size
