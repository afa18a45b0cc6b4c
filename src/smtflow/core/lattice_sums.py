"""The total weight of all paths of a lattice that spell a given string.

    sum(string) = log( Σ over its paths of exp(scale · score) ) / scale

This is the forward algorithm over the lattice's intersection with a trie of the strings. An item is a
node with a prefix that some path to it spells. A path is followed only while it stays in the trie.
"""

import math
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.lattice import Lattice
from smtflow.core.ragged import Ragged

# Columns of a prefix. Prefix 0 is the empty one and item 0 is unused, so 0 also means "none".
_WORD, _CHILD, _SIBLING, _FIRST_ITEM = range(4)
# Columns of an item, which is in two linked lists.
_NODE, _PREFIX, _NEXT_OF_NODE, _NEXT_OF_PREFIX = range(4)


class _Work(NamedTuple):
    words: np.ndarray
    word_offsets: np.ndarray
    prefixes: np.ndarray
    items: np.ndarray
    log_weights: np.ndarray
    first_items: np.ndarray
    """For each node: 0 if it has none yet, and -1 if no path leads from it to the end."""


@inner
def _child(prefixes: np.ndarray, prefix: int, word: int) -> int:
    child = prefixes[prefix, _CHILD]
    while child and prefixes[child, _WORD] != word:
        child = prefixes[child, _SIBLING]
    return child


@inner
def _build_trie(
    lattice: Lattice, work: _Work, edges: np.ndarray, offsets: np.ndarray, ends: np.ndarray
) -> None:
    prefixes, count = work.prefixes, 1
    for path in range(len(ends)):
        prefix = 0
        for step in range(offsets[path], offsets[path + 1]):
            label = lattice.labels[edges[step]]
            for position in range(work.word_offsets[label], work.word_offsets[label + 1]):
                child = _child(prefixes, prefix, work.words[position])
                if child == 0:
                    child, count = count, count + 1
                    prefixes[child, _WORD] = work.words[position]
                    prefixes[child, _SIBLING], prefixes[prefix, _CHILD] = prefixes[prefix, _CHILD], child
                prefix = child
        ends[path] = prefix


@inner
def _follow(work: _Work, prefix: int, label: int) -> int:
    """The prefix with the label's words added, or -1 if no string starts so."""
    for position in range(work.word_offsets[label], work.word_offsets[label + 1]):
        prefix = _child(work.prefixes, prefix, work.words[position])
        if prefix == 0:
            return -1
    return prefix


@inner
def _find(work: _Work, node: int, prefix: int) -> int:
    item = work.prefixes[prefix, _FIRST_ITEM]
    while item and work.items[item, _NODE] != node:
        item = work.items[item, _NEXT_OF_PREFIX]
    return item


@inner
def _add(work: _Work, node: int, prefix: int, log_weight: float, count: int) -> int:
    """Returns the new number of items."""
    item = _find(work, node, prefix)
    if item:
        other = work.log_weights[item]
        work.log_weights[item] = max(other, log_weight) + math.log1p(math.exp(-abs(other - log_weight)))
        return count
    row = work.items[count]
    row[_NODE], row[_PREFIX], work.log_weights[count] = node, prefix, log_weight
    row[_NEXT_OF_NODE], work.first_items[node] = work.first_items[node], count
    row[_NEXT_OF_PREFIX], work.prefixes[prefix, _FIRST_ITEM] = work.prefixes[prefix, _FIRST_ITEM], count
    return count + 1


@kernel
def _forward(
    lattice: Lattice, work: _Work, paths: tuple[np.ndarray, np.ndarray], scale: float, ends: np.ndarray
) -> bool:
    """Fill `ends` with the item of each path's whole string. Returns whether `work` had room."""
    _build_trie(lattice, work, paths[0], paths[1], ends)
    work.first_items[lattice.nodes - 1] = 0
    for edge in range(len(lattice.heads) - 1, -1, -1):
        work.first_items[lattice.tails[edge]] &= work.first_items[lattice.heads[edge]]
    work.first_items[0] = 1
    work.prefixes[0, _FIRST_ITEM], count = 1, 2
    for edge in range(len(lattice.heads)):
        head, item = lattice.heads[edge], work.first_items[lattice.tails[edge]]
        while item > 0 and work.first_items[head] >= 0:
            prefix = _follow(work, work.items[item, _PREFIX], lattice.labels[edge])
            if prefix >= 0:
                if count == len(work.items):
                    return False
                count = _add(work, head, prefix, work.log_weights[item] + scale * lattice.scores[edge], count)
            item = work.items[item, _NEXT_OF_NODE]
    for path in range(len(ends)):
        ends[path] = _find(work, lattice.nodes - 1, ends[path])
    return True


def sum_paths(lattice: Lattice, words: Ragged, paths: Ragged, scale: float) -> np.ndarray:
    """For each of `paths`, as `k_best` gives them, the sum of all paths that spell the same words."""
    labels = lattice.labels[paths.values]
    prefixes = 1 + int((words.offsets[labels + 1] - words.offsets[labels]).sum())
    ends, items = np.empty(len(paths), np.int64), 2 * prefixes
    while True:
        work = _Work(
            words.values,
            words.offsets,
            np.zeros((prefixes, 4), np.int32),
            np.zeros((items, 4), np.int32),
            np.zeros(items),
            np.full(lattice.nodes, -1, np.int32),
        )
        if _forward(lattice, work, (paths.values, paths.offsets), scale, ends):
            return work.log_weights[ends] / scale
        items *= 4
