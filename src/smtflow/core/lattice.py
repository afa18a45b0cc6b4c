"""Lattices, and their k best distinct strings.

The search is Huang and Chiang's (2005) lazy k-best. Each node lists its best paths and finds the next
only when a later node asks for it. A path whose words the node has listed before is dropped there,
so the many derivations of one string never multiply.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.hashing import HASH_SEED, mix, table_size
from smtflow.core.heap import entry, heapify, remove_top, sift_down, top_item
from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import Ragged


class Lattice(NamedTuple):
    """Paths run from node 0 to the last node. Every edge into a node comes before any edge out of it."""

    nodes: int
    tails: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    """int32 [edges], like `tails` and `heads`: the row of words that each edge adds."""
    scores: np.ndarray
    """float64 [edges]; higher is better."""


# Columns of a path. Path `n` is the best one to node `n`; later ones are numbered as they are found.
_EDGE, _PREFIX, _LENGTH, _DIGEST, _NEXT = range(5)
_UNKNOWN, _NONE = -1, -2
# Columns of a node. Its heap holds its edges, each scored with the best path to its tail not yet tried.
_HEAP_START, _HEAP_SIZE, _LAST_PATH, _STATUS = range(4)
_UNOPENED, _TOP_FRESH, _TOP_USED = range(3)


class _Work(NamedTuple):
    words: np.ndarray
    word_offsets: np.ndarray
    paths: np.ndarray
    path_scores: np.ndarray
    nodes: np.ndarray
    incoming: np.ndarray
    """Edges grouped by head; `heaps` and `cursors` (the tail's path that an edge tries next) match it."""
    heaps: np.ndarray
    cursors: np.ndarray
    seen: np.ndarray
    waiting: np.ndarray


@inner
def _digest(lattice: Lattice, work: _Work, prefix: int, edge: int) -> int:
    digest, label = work.paths[prefix, _DIGEST], lattice.labels[edge]
    for position in range(work.word_offsets[label], work.word_offsets[label + 1]):
        digest = mix(digest, work.words[position])
    return digest


@inner
def _set_path(lattice: Lattice, work: _Work, path: int, prefix: int, edge: int) -> None:
    row = work.paths[path]
    row[_EDGE], row[_PREFIX], row[_LENGTH] = edge, prefix, work.paths[prefix, _LENGTH] + 1
    row[_DIGEST], row[_NEXT] = _digest(lattice, work, prefix, edge), _UNKNOWN
    work.path_scores[path] = work.path_scores[prefix] + lattice.scores[edge]


@inner
def _is_new(seen: np.ndarray, node: int, digest: int) -> bool:
    key = mix(mix(digest, node), node) | 1
    slot = (key >> 1) & (len(seen) - 1)
    while seen[slot] != 0:
        if seen[slot] == key:
            return False
        slot = (slot + 1) & (len(seen) - 1)
    seen[slot] = key
    return True


@inner
def _find_best_paths(lattice: Lattice, work: _Work) -> None:
    for node in range(lattice.nodes):
        work.path_scores[node] = -np.inf
    work.path_scores[0] = 0.0
    work.paths[0, _LENGTH], work.paths[0, _DIGEST], work.paths[0, _NEXT] = 0, HASH_SEED, _NONE
    for edge in range(len(lattice.heads)):
        tail, head = lattice.tails[edge], lattice.heads[edge]
        work.nodes[head, _HEAP_SIZE] += 1
        if work.path_scores[tail] + lattice.scores[edge] > work.path_scores[head]:
            _set_path(lattice, work, head, tail, edge)


@inner
def _group_edges(lattice: Lattice, work: _Work) -> None:
    end = 0
    for node in range(lattice.nodes):
        end += work.nodes[node, _HEAP_SIZE]
        work.nodes[node, _HEAP_START] = end
    for edge in range(len(lattice.heads)):
        work.nodes[lattice.heads[edge], _HEAP_START] -= 1
        work.incoming[work.nodes[lattice.heads[edge], _HEAP_START]] = edge


@inner
def _open(lattice: Lattice, work: _Work, node: int) -> None:
    start, size = work.nodes[node, _HEAP_START], work.nodes[node, _HEAP_SIZE]
    for item in range(size):
        edge = work.incoming[start + item]
        work.cursors[start + item] = lattice.tails[edge]
        work.heaps[start + item] = entry(work.path_scores[lattice.tails[edge]] + lattice.scores[edge], item)
    heapify(work.heaps[start:], size)
    _is_new(work.seen, node, work.paths[node, _DIGEST])
    work.nodes[node, _LAST_PATH], work.nodes[node, _STATUS] = node, _TOP_FRESH


@inner
def _find_next_path(lattice: Lattice, work: _Work, count: int) -> int:
    """Settle the last node's next path. Returns the new number of paths, or -1 if there is no room."""
    work.waiting[0], depth = lattice.nodes - 1, 1
    while depth:
        node = work.waiting[depth - 1]
        state = work.nodes[node]
        if state[_STATUS] == _UNOPENED:
            _open(lattice, work, node)
        if state[_HEAP_SIZE] == 0:
            work.paths[state[_LAST_PATH], _NEXT] = _NONE
            depth -= 1
            continue
        heap = work.heaps[state[_HEAP_START] :]
        place = state[_HEAP_START] + top_item(heap)
        edge, prefix = work.incoming[place], work.cursors[place]
        following = work.paths[prefix, _NEXT]
        if state[_STATUS] == _TOP_FRESH:
            state[_STATUS] = _TOP_USED
            if _is_new(work.seen, node, _digest(lattice, work, prefix, edge)):
                if count == len(work.paths):
                    return -1
                _set_path(lattice, work, count, prefix, edge)
                work.paths[state[_LAST_PATH], _NEXT] = count
                state[_LAST_PATH] = count
                count += 1
                depth -= 1
        elif following == _UNKNOWN:
            work.waiting[depth] = lattice.tails[edge]
            depth += 1
        elif following == _NONE:
            state[_HEAP_SIZE], state[_STATUS] = remove_top(heap, state[_HEAP_SIZE]), _TOP_FRESH
        else:
            work.cursors[place], state[_STATUS] = following, _TOP_FRESH
            score = work.path_scores[following] + lattice.scores[edge]
            sift_down(heap, state[_HEAP_SIZE], 0, entry(score, top_item(heap)))
    return count


@kernel
def _list_paths(lattice: Lattice, work: _Work, best: np.ndarray) -> int:
    """Fill `best` with whole paths. Returns how many there are, or -1 if `work` is too small."""
    _find_best_paths(lattice, work)
    best[0] = lattice.nodes - 1
    if len(best) == 1 or lattice.nodes == 1:
        return 1
    _group_edges(lattice, work)
    count = lattice.nodes
    for rank in range(1, len(best)):
        count = _find_next_path(lattice, work, count)
        if count < 0:
            return -1
        best[rank] = work.paths[best[rank - 1], _NEXT]
        if best[rank] == _NONE:
            return rank
    return len(best)


@kernel
def _trace(paths: np.ndarray, best: np.ndarray, offsets: np.ndarray, edges: np.ndarray) -> None:
    for rank in range(len(best)):
        path = best[rank]
        offsets[rank + 1] = offsets[rank] + paths[path, _LENGTH]
        for position in range(offsets[rank + 1] - 1, offsets[rank] - 1, -1):
            edges[position], path = paths[path, _EDGE], paths[path, _PREFIX]


def _allocate(lattice: Lattice, words: Ragged, extra_paths: int) -> _Work:
    edges, paths = len(lattice.heads), lattice.nodes + extra_paths
    return _Work(
        words.values,
        words.offsets,
        np.empty((paths, 5), np.int64),
        np.empty(paths),
        np.zeros((lattice.nodes, 4), np.int32),
        np.empty(edges, np.int32),
        np.empty(edges, np.int64),
        np.empty(edges, np.int32),
        np.zeros(table_size(paths) if extra_paths else 0, np.int64),
        np.empty(lattice.nodes, np.int32),
    )


def k_best(lattice: Lattice, words: Ragged, k: int) -> tuple[Ragged, np.ndarray]:
    """The best path for each of the `k` best distinct strings: its edges, and its score.

    `words` holds the word ids of each label. There are fewer than `k` only if the lattice has no more.
    """
    best = np.empty(k, np.int64)
    extra_paths = (k - 1) * (16 + lattice.nodes // 50)
    while (found := _list_paths(lattice, work := _allocate(lattice, words, extra_paths), best)) < 0:
        extra_paths *= 4
    best = best[:found]
    paths = Ragged(np.empty(work.paths[best, _LENGTH].sum(), np.int32), np.zeros(found + 1, np.int64))
    _trace(work.paths, best, paths.offsets, paths.values)
    return paths, work.path_scores[best]
