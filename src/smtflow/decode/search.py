"""Beam search with one stack for each number of source words covered, pruned as in cube pruning.

A stack is filled in stages: pop the most promising moves, let each n-gram model read all their words at
once, recombine hypotheses with equal rows, and keep the best. Every scored move that leads on to a whole
translation stays as an edge of the lattice. Until then, edge `e` writes its hypothesis into row `e + 1`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba.core.caching import NullCache

from smtflow.core.hashing import hash_span, table_size
from smtflow.core.heap import entry, heapify, remove_top, top_item
from smtflow.core.jit import inner, kernel
from smtflow.core.lattice import Lattice
from smtflow.decode import features
from smtflow.decode.coverage import FutureCosts, JumpCosts, allowed_starts, cover, future_cost, future_costs
from smtflow.decode.extensions import (
    END,
    GAP,
    STATE,
    WINDOW,
    Guide,
    Queue,
    Sentence,
    Stacks,
    list_extensions,
    new_queue,
    offer_next_option,
)
from smtflow.decode.features.base import Move
from smtflow.decode.features.dispatch import score_move
from smtflow.decode.features.ngram_reader import READING, Memo, new_memo, read


class Scoring(NamedTuple):
    option_scores: np.ndarray
    scorers: tuple
    weights: np.ndarray
    """The weights of the scorers' values."""
    automata: tuple | None
    """Those of the n-gram features, if there are any."""
    ngram_columns: np.ndarray
    """[automata, 2]: where each one's state and value stand."""


class SearchModel(NamedTuple):
    """The weighted model over a batch's options."""

    guide: Guide
    scoring: Scoring
    jump_costs: JumpCosts
    start_state: np.ndarray
    most_words: int
    """Room for what all n-gram features spell for one move."""


class Limits(NamedTuple):
    distortion: int
    pops: int
    beam: int


class SearchGraph(NamedTuple):
    lattice: Lattice
    values: np.ndarray
    """float32 [edges, values]: what the search features gave each edge."""
    source_spans: np.ndarray
    """int32 [edges, 2]: the start and end of the source words that each edge translates."""
    pruned: bool


class _Script(NamedTuple):
    """What the n-gram models are to read for one stack."""

    words: np.ndarray
    readings: np.ndarray
    """[automata, pops]"""
    memo: Memo


class _Nodes(NamedTuple):
    """The distinct hypotheses of one stack."""

    listed: np.ndarray
    digests: np.ndarray
    """[rows]: each one's hash. Two rows with the same 64 bits are taken to be equal."""
    slots: np.ndarray
    """Rows by their hash. One from an earlier stack marks a free slot."""


@inner
def _read_ngrams(
    automata: tuple | None,
    scoring: Scoring,
    script: _Script,
    rows: np.ndarray,
    graph: SearchGraph,
    edges: tuple[int, int],
) -> None:
    if automata is None:
        return
    first, end = edges
    # A literal 0 would compile `read` twice.
    first_word = int(np.int64(0))
    for number in range(len(automata)):
        readings, (state, value) = script.readings[number, : end - first], scoring.ngram_columns[number]
        read(automata[number], script.words, readings, script.memo, first_word)
        for edge in range(first, end):
            reading = readings[edge - first]
            rows[edge + 1, STATE + state], graph.values[edge, value] = (
                reading["state"],
                reading["log_probability"],
            )
            graph.lattice.scores[edge] += scoring.weights[value] * reading["log_probability"]
        first_word += len(automata[number].unigrams)


@inner
def _recombine(stacks: Stacks, lattice: Lattice, nodes: _Nodes, edges: tuple[int, int], is_last: bool) -> int:
    """Give the edges their heads. Returns the number of those. Whole translations all share one."""
    first, end = edges
    for node in range(first + 1, end + 1):
        nodes.digests[node] = 0 if is_last else hash_span(stacks.rows[node], 0, stacks.rows.shape[1])
    count, mask = 0, len(nodes.slots) - 1
    for node in range(first + 1, end + 1):
        slot = nodes.digests[node] & mask
        while (nodes.slots[slot] > first) & (nodes.digests[nodes.slots[slot]] != nodes.digests[node]):
            slot = (slot + 1) & mask
        is_new = nodes.slots[slot] <= first
        head = node + (not is_new) * (nodes.slots[slot] - node)
        stacks.scores[node] = stacks.scores[lattice.tails[node - 1]] + lattice.scores[node - 1]
        stacks.scores[head] = max(stacks.scores[node], stacks.scores[head])
        lattice.heads[node - 1] = nodes.slots[slot] = nodes.listed[count] = head
        count += is_new
    return count


@inner
def _keep_best(costs: FutureCosts, stacks: Stacks, stack: int, nodes: np.ndarray, heap: np.ndarray) -> None:
    for item in range(len(nodes)):
        row = stacks.rows[nodes[item]]
        heap[item] = entry(
            stacks.scores[nodes[item]] + future_cost(costs, row[GAP], row[WINDOW], row[END]), item
        )
    size, kept = len(nodes), stacks.kept[stack]
    heapify(heap, size)
    kept[0] = min(size, len(kept) - 1)
    for rank in range(kept[0]):
        kept[1 + rank] = nodes[top_item(heap)]
        size = remove_top(heap, size)


@inner
def _trim(graph: SearchGraph, edges: int, numbers: np.ndarray) -> tuple[int, int]:
    """Drop the dead ends and number the nodes afresh. Returns how many nodes and edges are left."""
    lattice = graph.lattice
    for node in range(edges + 1):
        numbers[node] = 0
    numbers[lattice.heads[edges - 1]] = -1
    for edge in range(edges - 1, -1, -1):
        numbers[lattice.tails[edge]] |= numbers[lattice.heads[edge]]
    numbers[0], nodes, left = 0, 1, 0
    for edge in range(edges):
        head = lattice.heads[edge]
        if numbers[head] == 0:
            continue
        if numbers[head] < 0:
            numbers[head], nodes = nodes, nodes + 1
        lattice.tails[left], lattice.heads[left] = numbers[lattice.tails[edge]], numbers[head]
        lattice.labels[left], lattice.scores[left] = lattice.labels[edge], lattice.scores[edge]
        for column in range(2):
            graph.source_spans[left, column] = graph.source_spans[edge, column]
        for column in range(graph.values.shape[1]):
            graph.values[left, column] = graph.values[edge, column]
        left += 1
    return nodes, left


@kernel
def _fill_stacks(
    model: tuple[Guide, Scoring],
    sentence: Sentence,
    work: tuple[Stacks, Queue, _Script, _Nodes],
    graph: SearchGraph,
) -> tuple[int, int, bool]:
    """Returns the numbers of nodes and edges, and whether anything was pruned."""
    (guide, scoring), (stacks, queue, script, nodes), lattice = model, work, graph.lattice
    edge, pruned = 0, False
    for stack in range(1, len(sentence.spans) + 1):
        first, written, is_last = edge, 0, stack == len(sentence.spans)
        size = list_extensions(guide, sentence, stacks, stack, queue)
        while size and edge - first < len(nodes.listed):
            extension = queue.extensions[top_item(queue.heap)]
            before, after = stacks.rows[extension["parent"]], stacks.rows[edge + 1]
            option, start, length = extension["option"], extension["start"], extension["length"]
            size = offer_next_option(guide.estimates, queue.extensions, queue.heap, size)
            after[GAP], after[WINDOW] = cover(before[GAP], before[WINDOW], start, length)
            after[END] = end = start + length
            move = Move(option, start, end, before[END], after[GAP], is_last, before[GAP], before[WINDOW])
            states, values = (before[STATE:], after[STATE:]), graph.values[edge]
            spelling = script.words, written, script.readings, edge - first
            score, written = score_move(scoring.scorers, scoring.weights, move, states, values, spelling)
            lattice.tails[edge], lattice.labels[edge] = extension["parent"], option
            lattice.scores[edge] = scoring.option_scores[option] + score
            graph.source_spans[edge, 0], graph.source_spans[edge, 1] = start, end
            edge += 1
        _read_ngrams(scoring.automata, scoring, script, stacks.rows, graph, (first, edge))
        count = _recombine(stacks, lattice, nodes, (first, edge), is_last)
        _keep_best(sentence.costs, stacks, stack, nodes.listed[:count], queue.heap)
        pruned |= size > 0 or count > stacks.kept[stack, 0]
    count, edge = _trim(graph, edge, nodes.digests) if edge else (1, 0)
    return count, edge, pruned


@cache
def _uncached_fill_stacks() -> Callable[..., tuple[int, int, bool]]:
    """For a user's scorer. The disk cache would miss an edit to it, and would name types that others lack."""
    dispatcher: Any = kernel(_fill_stacks.py_func)  # type: ignore[attr-defined]
    dispatcher._cache = NullCache()
    return dispatcher


def _allocate(model: SearchModel, spans: np.ndarray, limits: Limits) -> tuple[Stacks, Queue, _Script, _Nodes]:
    (words, longest), pops = spans.shape, limits.pops
    rows, state_size = words * pops + 1, len(model.start_state)
    kept = np.empty((words + 1, 1 + limits.beam), np.uint32)
    stacks = Stacks(np.empty((rows, STATE + state_size), np.int64), np.empty(rows), kept)
    stacks.rows[0, :STATE], stacks.rows[0, STATE:], stacks.scores[0], kept[0, :2] = (
        0,
        model.start_state,
        0.0,
        (1, 0),
    )
    extensions = max(pops, limits.beam * longest * (limits.distortion + 1))
    readings = np.empty((len(model.scoring.ngram_columns), pops), READING)
    return (
        stacks,
        new_queue(extensions, state_size, len(model.scoring.weights)),
        _Script(np.empty(pops * model.most_words, np.int32), readings, new_memo(pops)),
        _Nodes(
            np.empty(pops, np.uint32), np.empty(rows, np.int64), np.zeros(table_size(4 * pops), np.uint32)
        ),
    )


def search(model: SearchModel, spans: np.ndarray, walls: np.ndarray, limits: Limits) -> SearchGraph:
    """Search one sentence, given its rows of `Options.spans` and whether each token is a wall."""
    guide, scoring, capacity = model.guide, model.scoring, len(spans) * limits.pops
    room = Lattice(0, *np.empty((3, capacity), np.int32), np.empty(capacity))  # type: ignore[call-arg]
    values = np.empty((capacity, len(scoring.weights)), np.float32)
    graph = SearchGraph(room, values, np.empty((capacity, 2), np.int32), False)
    costs = future_costs(spans, guide.phrase_offsets, guide.estimates, limits.distortion, model.jump_costs)
    sentence = Sentence(spans, allowed_starts(spans, walls, limits.distortion), costs, limits.distortion)
    is_ours = all(type(scorer).__module__.startswith(features.__name__) for scorer in scoring.scorers)
    fill_stacks = _fill_stacks if is_ours else _uncached_fill_stacks()
    nodes, edges, pruned = fill_stacks((guide, scoring), sentence, _allocate(model, spans, limits), graph)
    lattice = Lattice(nodes, room.tails[:edges], room.heads[:edges], room.labels[:edges], room.scores[:edges])
    return SearchGraph(lattice, values[:edges], graph.source_spans[:edges], pruned)
