"""Beam search with one stack for each number of source words covered, pruned as in cube pruning.

A stack is filled from one heap of (hypothesis, span, next option), ordered by an estimate that calls
no costly feature. Only a popped entry is truly scored; it then gives way to its span's next option.
Hypotheses with equal rows recombine, and every scored move stays as an edge of the lattice.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.core.caching import NullCache

from smtflow.core.hashing import hash_span, table_size
from smtflow.core.heap import entry, heapify, remove_top, sift_down, top_item
from smtflow.core.jit import inner, lean_kernel
from smtflow.core.lattice import Lattice
from smtflow.core.sequences import ABSENT
from smtflow.decode import features
from smtflow.decode.coverage import FutureCosts, cover, future_cost, future_costs, span_bits
from smtflow.decode.features.base import Move

# A hypothesis is a row: these columns, then the features' states.
_GAP, _WINDOW, _END, _STATE = range(4)
# An extension is a hypothesis and a span, with the option to try next.
_PARENT, _START, _LENGTH, _OPTION, _OPTIONS_END = range(5)

_score_move = features.base.score_move


class SearchModel(NamedTuple):
    """The weighted model over a batch's options."""

    phrase_offsets: np.ndarray
    option_scores: np.ndarray
    estimates: np.ndarray
    """Each option's score plus the search features' guesses, falling within a phrase."""
    scorers: tuple
    start_state: np.ndarray
    weights: np.ndarray
    """The weights of the scorers' values."""
    cheap_scorers: tuple
    cheap_weights: np.ndarray
    """The leading part of `scorers` and of `weights`."""


class Limits(NamedTuple):
    distortion: int
    pops: int
    beam: int


class _Sentence(NamedTuple):
    spans: np.ndarray
    costs: FutureCosts
    reach: np.ndarray
    """For each first gap, where a phrase that starts beyond it must end, so that a jump can return to it."""


class SearchGraph(NamedTuple):
    lattice: Lattice
    values: np.ndarray
    """float32 [edges, values]: what the search features gave each edge."""
    source_spans: np.ndarray
    """int32 [edges, 2]: the start and end of the source words that each edge translates."""
    pruned: bool


class _Work(NamedTuple):
    rows: np.ndarray
    scores: np.ndarray
    kept: np.ndarray
    """[stacks, beam]: each stack's hypotheses, `kept_counts` of them."""
    kept_counts: np.ndarray
    extensions: np.ndarray
    bases: np.ndarray
    """An extension's estimate, less its option's."""
    heap: np.ndarray
    slots: np.ndarray
    """Hypotheses by the hash of their row. One from an earlier stack marks a free slot."""
    spare_state: np.ndarray
    spare_values: np.ndarray


@inner
def _weigh(weights: np.ndarray, values: np.ndarray) -> float:
    score = 0.0
    for column in range(len(weights)):
        score += weights[column] * values[column]
    return score


@inner
def _list_extensions(model: SearchModel, sentence: _Sentence, limit: int, work: _Work, stack: int) -> int:
    spans, costs, reach = sentence
    count = 0
    for length in range(1, min(stack, spans.shape[1]) + 1):
        for rank in range(work.kept_counts[stack - length]):
            parent = work.kept[stack - length, rank]
            before = work.rows[parent]
            gap, window, end = before[_GAP], before[_WINDOW], before[_END]
            for start in range(gap, min(max(gap, reach[gap] - length), len(spans) - length) + 1):
                phrase = spans[start, length - 1]
                if phrase == ABSENT or window & span_bits(gap, start, length) or abs(start - end) > limit:
                    continue
                extension, option = work.extensions[count], model.phrase_offsets[phrase]
                extension[_PARENT], extension[_START], extension[_LENGTH] = parent, start, length
                extension[_OPTION], extension[_OPTIONS_END] = option, model.phrase_offsets[phrase + 1]
                new_gap, new_window = cover(gap, window, start, length)
                move = Move(option, start, start + length, end, new_gap, stack == len(spans), gap, window)
                _score_move(model.cheap_scorers, move, before[_STATE:], work.spare_state, work.spare_values)
                base = work.scores[parent] + _weigh(model.cheap_weights, work.spare_values)
                work.bases[count] = base + future_cost(costs, new_gap, new_window)
                work.heap[count] = entry(work.bases[count] + model.estimates[option], count)
                count += 1
    heapify(work.heap, count)
    return count


@inner
def _extend(
    model: SearchModel, work: _Work, extension: np.ndarray, is_last: bool, node: int, values: np.ndarray
) -> float:
    """Write the extended hypothesis into row `node`, and return the move's score."""
    before, after = work.rows[extension[_PARENT]], work.rows[node]
    start, end = extension[_START], extension[_START] + extension[_LENGTH]
    after[_GAP], after[_WINDOW] = cover(before[_GAP], before[_WINDOW], start, extension[_LENGTH])
    after[_END] = end
    move = Move(
        extension[_OPTION], start, end, before[_END], after[_GAP], is_last, before[_GAP], before[_WINDOW]
    )
    _score_move(model.scorers, move, before[_STATE:], after[_STATE:], values)
    return model.option_scores[extension[_OPTION]] + _weigh(model.weights, values)


@inner
def _recombine(work: _Work, node: int, first_of_stack: int) -> int:
    """The stack's hypothesis whose row equals that of `node`, or else `node` itself."""
    row = work.rows[node]
    slot = hash_span(row, 0, len(row)) & (len(work.slots) - 1)
    while work.slots[slot] >= first_of_stack:
        other, difference = work.rows[work.slots[slot]], 0
        for column in range(len(row)):
            difference |= row[column] ^ other[column]
        if difference == 0:
            return work.slots[slot]
        slot = (slot + 1) & (len(work.slots) - 1)
    work.slots[slot] = node
    return node


@inner
def _offer_next_option(model: SearchModel, work: _Work, size: int) -> int:
    item = top_item(work.heap)
    work.extensions[item, _OPTION] += 1
    option = work.extensions[item, _OPTION]
    if option == work.extensions[item, _OPTIONS_END]:
        return remove_top(work.heap, size)
    sift_down(work.heap, size, 0, entry(work.bases[item] + model.estimates[option], item))
    return size


@inner
def _keep_best(costs: FutureCosts, work: _Work, stack: int, first: int, size: int) -> None:
    for item in range(size):
        row = work.rows[first + item]
        work.heap[item] = entry(work.scores[first + item] + future_cost(costs, row[_GAP], row[_WINDOW]), item)
    heapify(work.heap, size)
    work.kept_counts[stack] = min(size, work.kept.shape[1])
    for rank in range(work.kept_counts[stack]):
        work.kept[stack, rank] = first + top_item(work.heap)
        size = remove_top(work.heap, size)


@lean_kernel
def _fill_stacks(
    model: SearchModel, sentence: _Sentence, limits: Limits, work: _Work, graph: SearchGraph
) -> tuple[int, int, bool]:
    """Returns the numbers of nodes and edges, and whether anything was pruned."""
    lattice, words = graph.lattice, len(sentence.spans)
    nodes, edges, pruned = 1, 0, False
    for stack in range(1, words + 1):
        first, is_last = nodes, stack == words
        size = _list_extensions(model, sentence, limits.distortion, work, stack)
        edges_end = edges + limits.pops
        while size and edges < edges_end:
            extension = work.extensions[top_item(work.heap)]
            score = _extend(model, work, extension, is_last, nodes, graph.values[edges])
            head = first if is_last else _recombine(work, nodes, first)
            total = work.scores[extension[_PARENT]] + score
            work.scores[head] = total if head == nodes else max(total, work.scores[head])
            nodes += head == nodes
            lattice.tails[edges], lattice.heads[edges] = extension[_PARENT], head
            lattice.labels[edges], lattice.scores[edges] = extension[_OPTION], score
            graph.source_spans[edges, 0] = extension[_START]
            graph.source_spans[edges, 1] = extension[_START] + extension[_LENGTH]
            edges += 1
            size = _offer_next_option(model, work, size)
        pruned |= size > 0 or nodes - first > limits.beam
        _keep_best(sentence.costs, work, stack, first, nodes - first)
    return nodes, edges, pruned


@cache
def _uncached_fill_stacks() -> Callable[..., tuple[int, int, bool]]:
    """For a user's scorer. The disk cache would miss an edit to it, and would name types that others lack."""
    dispatcher: Any = lean_kernel(_fill_stacks.py_func)  # type: ignore[attr-defined]
    dispatcher._cache = NullCache()
    return dispatcher


def _allocate(model: SearchModel, spans: np.ndarray, limits: Limits) -> _Work:
    words, longest = spans.shape
    extensions = max(limits.pops, limits.beam * longest * (limits.distortion + 1))
    work = _Work(
        np.empty((words * limits.pops + 1, _STATE + len(model.start_state)), np.int64),
        np.empty(words * limits.pops + 1),
        np.empty((words + 1, limits.beam), np.int32),
        np.empty(words + 1, np.int32),
        np.empty((extensions, 5), np.int64),
        np.empty(extensions),
        np.empty(extensions, np.int64),
        np.zeros(table_size(2 * limits.pops), np.int32),
        np.empty_like(model.start_state),
        np.empty(len(model.weights), np.float32),
    )
    work.rows[0, :_STATE], work.rows[0, _STATE:], work.scores[0] = 0, model.start_state, 0.0
    work.kept[0, 0], work.kept_counts[0] = 0, 1
    return work


def search(model: SearchModel, spans: np.ndarray, walls: np.ndarray, limits: Limits) -> SearchGraph:
    """Search one sentence, given its rows of `Options.spans` and whether each token is a wall."""
    capacity = len(spans) * limits.pops
    room = Lattice(0, *np.empty((3, capacity), np.int32), np.empty(capacity))  # type: ignore[call-arg]
    values, source_spans = (
        np.empty((capacity, len(model.weights)), np.float32),
        np.empty((capacity, 2), np.int32),
    )
    graph = SearchGraph(room, values, source_spans, False)
    costs = future_costs(spans, model.phrase_offsets, model.estimates, limits.distortion)
    reach = np.arange(len(spans)) + np.where(walls, 0, limits.distortion)
    sentence = _Sentence(spans, costs, np.minimum.accumulate(reach[::-1])[::-1].copy())
    is_ours = all(type(scorer).__module__.startswith(features.__name__) for scorer in model.scorers)
    fill_stacks = _fill_stacks if is_ours else _uncached_fill_stacks()
    nodes, edges, pruned = fill_stacks(model, sentence, limits, _allocate(model, spans, limits), graph)
    lattice = Lattice(nodes, room.tails[:edges], room.heads[:edges], room.labels[:edges], room.scores[:edges])
    return SearchGraph(lattice, values[:edges], source_spans[:edges], pruned)
