"""A rough path through a whole document, from pairs of sentences that stand out.

Rare words that match propose some pairs, and stretches whose lengths rise and fall together propose
others, in both cases a number linear in the document. The heaviest chain of those pairs crosses an
omission of any length at no cost, which a search in a band cannot do.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from smtflow.core.jit import kernel
from smtflow.core.parallel import chunks
from smtflow.core.ragged import Ragged
from smtflow.sentalign.band import Guide, guide_through
from smtflow.sentalign.evidence import Matches
from smtflow.sentalign.grouping import group_by
from smtflow.sentalign.lengths import Lengths
from smtflow.sentalign.words import Stems

_PROPOSALS_PER_SENTENCE = 8
# In a repetitive text, frequent words would tie every repeat to every other.
_LEAST_CHANCE = 0.02
_STRETCH = 32
_CHUNK_STRETCHES = 1024
_NEAR, _DRIFT = 40, 0.25


class Anchors(NamedTuple):
    """Source sentences, the target sentences that they may match, and the log odds that they do."""

    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray


def _stretches(offsets: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """From each sentence on: the lengths' ranks as a unit vector, and the first rises and falls as bits."""
    lengths = np.diff(offsets)
    ranks = sliding_window_view(np.searchsorted(np.sort(lengths), lengths).astype(np.float32), _STRETCH)
    centred = ranks - ranks.mean(axis=1, keepdims=True)
    keys = (ranks[:, 1 : bits + 1] > ranks[:, :bits]) @ (1 << np.arange(bits))
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1), keys


def length_anchors(lengths: Lengths) -> Anchors:
    """The middles of stretches that start with the same rises and falls, and correlate beyond chance."""
    found = [Anchors(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    if min(map(len, lengths)) <= _STRETCH:
        return found[0]
    bits = len(lengths.target).bit_length()
    (source, source_keys), (target, target_keys) = (_stretches(side, bits) for side in lengths)
    by_key = group_by(target_keys, 1 << bits)
    # By Fisher's transformation, with one more standard deviation for safety.
    least = math.tanh((math.sqrt(2 * math.log(len(source) * len(target))) + 1) / math.sqrt(_STRETCH - 3))
    rare = np.flatnonzero(by_key.lengths[source_keys] <= _STRETCH)
    for start, end in chunks(len(rare), _CHUNK_STRETCHES):
        columns = by_key.take(source_keys[rare[start:end]])
        rows = rare[start:end][columns.row_of_each_value()]
        alike = np.einsum("ij,ij->i", source[rows], target[columns.values]) > least
        middles = rows[alike] + _STRETCH // 2, columns.values[alike] + _STRETCH // 2
        found.append(Anchors(*middles, np.ones(alike.sum())))
    return Anchors(*map(np.concatenate, zip(*found, strict=True)))


def _sentences_of_stems(text: Stems) -> Ragged:
    tokens = group_by(text.sentences.values, len(text.words))
    return Ragged(text.sentences.row_of_each_value()[tokens.values], tokens.offsets)


def word_anchors(source: Stems, target: Stems, matches: Matches) -> Anchors:
    sizes = source.counts[matches.sources] * target.counts[matches.targets]
    chances = matches.links / sizes
    odds = chances * max(len(source), len(target))
    order = np.argsort(-odds, kind="stable")
    budget = _PROPOSALS_PER_SENTENCE * (len(source) + len(target))
    order = order[(np.cumsum(sizes[order]) <= budget) & (odds[order] > 1) & (chances[order] >= _LEAST_CHANCE)]
    rows = _sentences_of_stems(source).take(matches.sources[order])
    match = order[rows.row_of_each_value()]
    columns = _sentences_of_stems(target).take(matches.targets[match])
    proposal = columns.row_of_each_value()
    keys, anchor = np.unique(rows.values[proposal] * len(target) + columns.values, return_inverse=True)
    weights = np.bincount(anchor, np.log(odds[match])[proposal])
    best = np.argsort(-weights, kind="stable")[: len(source) + len(target)]
    return Anchors(*np.divmod(keys[best], len(target)), weights[best])


@kernel
def _heaviest_chain(columns: np.ndarray, weights: np.ndarray, tree: np.ndarray, chain: np.ndarray) -> int:
    """Point 0 is the start. `tree` is a Fenwick tree of the best point up to each column.

    `weights` become those of the best chain to each point, and `chain` each point's predecessor.
    """
    last = 0
    for point in range(1, len(columns)):
        node = columns[point]
        while node > 0:
            if weights[tree[node]] > weights[chain[point]]:
                chain[point] = tree[node]
            node -= node & -node
        weights[point] += weights[chain[point]]
        node = columns[point] + 1
        while node < len(tree):
            if weights[point] > weights[tree[node]]:
                tree[node] = point
            node += node & -node
        if weights[point] > weights[last]:
            last = point
    return last


def guide_by(lengths: Lengths, *proposed: Anchors) -> Guide:
    """Through the heaviest chain of anchors, or along the diagonal if there is none."""
    rows, columns, weights = map(np.concatenate, zip(*proposed, strict=True))
    # Columns descend within a row, so that a chain takes one of them at most.
    order = np.lexsort((-columns, rows))
    rows, columns, weights = (np.insert(part[order], 0, 0) for part in (rows, columns, weights))
    before, tree = np.zeros(len(rows), np.int64), np.zeros(len(lengths.target), np.int64)
    point = _heaviest_chain(columns, weights.astype(np.float64), tree, before)
    chain, predecessors = [], before.tolist()
    while point:
        chain.append(point)
        point = predecessors[point]
    cells = np.column_stack((rows, columns))[chain[::-1]]
    # Chance matches form a chain too, but its steps are long and crooked.
    steps = np.diff(cells, axis=0)
    straight = (steps.max(axis=1) <= _NEAR) & (np.ptp(steps, axis=1) <= 2 + _DRIFT * steps.max(axis=1))
    last = len(lengths.source) - 1, len(lengths.target) - 1
    return guide_through(np.vstack(((0, 0), cells[1:-1][straight[:-1] & straight[1:]], last)), lengths)
