"""The lattice of a word's units under an n-gram model, by beam search.

The model's transitions are sorted by state, source symbol and falling probability. The search reads
those of one symbol from a state and then from its suffixes, and leaves each list at the first that
misses the beam. That loses nothing: in an interpolated model, backing off never scores a unit higher.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.lattice import Lattice
from smtflow.core.ragged import offsets_of
from smtflow.lm.model import EMPTY_STATE, NgramModel

_END = -1
_ARC = np.dtype([("symbol", "<i4"), ("unit", "<i4"), ("log_probability", "<f4"), ("next_state", "<i4")])
_EDGE = np.dtype([("tail", "<i4"), ("head", "<i4"), ("arc", "<i8"), ("score", "<f8"), ("total", "<f8")])
_NODE = np.dtype([("state", "<i8"), ("total", "<f8")])


class _Work(NamedTuple):
    arcs: np.ndarray
    offsets: np.ndarray
    backoffs: np.ndarray
    edges: np.ndarray
    nodes: np.ndarray
    last_tails: np.ndarray
    """For each unit, the last node that tried it."""


@inner
def _first_arc(work: _Work, state: int, symbol: int) -> int:
    low, high = work.offsets[state], work.offsets[state + 1]
    while low < high:
        middle = (low + high) // 2
        if work.arcs[middle]["symbol"] < symbol:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def _expand(work: _Work, node: int, symbol: int, kept: np.ndarray, size: int) -> int:
    """Insert the node's edges among the `size` that `kept` holds, best first. Returns the new size."""
    state, log_weight = work.nodes[node]["state"], 0.0
    while True:
        for place in range(_first_arc(work, state, symbol), work.offsets[state + 1]):
            arc = work.arcs[place]
            score = log_weight + arc["log_probability"]
            total = work.nodes[node]["total"] + score
            if arc["symbol"] != symbol or (size == len(kept) and total <= kept[size - 1]["total"]):
                break
            if work.last_tails[arc["unit"]] != node:
                work.last_tails[arc["unit"]] = node
                size = min(size + 1, len(kept))
                rank = size - 1
                while rank and kept[rank - 1]["total"] < total:
                    kept[rank] = kept[rank - 1]
                    rank -= 1
                edge = kept[rank]
                edge["tail"], edge["arc"], edge["score"], edge["total"] = node, place, score, total
        if state == EMPTY_STATE:
            return size
        log_weight += work.backoffs[state]["log_weight"]
        state = work.backoffs[state]["suffix"]


@kernel
def _search(work: _Work, symbols: np.ndarray, beam: int) -> tuple[int, int]:
    """Returns the numbers of nodes and of edges."""
    first, nodes, edges = 0, 1, 0
    for symbol in symbols:
        kept, size = work.edges[edges : edges + beam], 0
        for node in range(first, nodes):
            size = _expand(work, node, symbol, kept, size)
        first = nodes
        for rank in range(size):
            state = EMPTY_STATE if symbol == _END else work.arcs[kept[rank]["arc"]]["next_state"]
            head = first
            while head < nodes and work.nodes[head]["state"] != state:
                head += 1
            if head == nodes:
                work.nodes[head]["state"], work.nodes[head]["total"] = state, kept[rank]["total"]
                nodes += 1
            kept[rank]["head"] = head
        edges += size
    return nodes, edges


@dataclass(frozen=True, eq=False)
class UnitSearch:
    arcs: np.ndarray
    offsets: np.ndarray
    """int64 [states + 1]: where each state's arcs start."""
    backoffs: np.ndarray
    begin_state: int
    end_unit: int
    """The label of a lattice's last edges, one more than the last unit."""

    @classmethod
    def build(cls, model: NgramModel, symbols: np.ndarray) -> Self:
        """`symbols` holds the source symbol of each word of `model`."""
        automaton, units = model.automaton(), len(symbols)
        words = np.append(np.arange(units), automaton.end_word)
        unigrams = model.unigrams[words]
        unigrams["state"], unigrams["word"] = EMPTY_STATE, words
        rows = np.concatenate((unigrams, model.transitions[model.transitions["state"] != EMPTY_STATE]))
        arcs = np.empty(len(rows), _ARC)
        arcs["unit"] = np.minimum(rows["word"], units)
        arcs["symbol"] = np.append(symbols, _END)[arcs["unit"]]
        arcs["log_probability"], arcs["next_state"] = rows["log_probability"], rows["next_state"]
        order = np.lexsort((arcs["unit"], -arcs["log_probability"], arcs["symbol"], rows["state"]))
        offsets = offsets_of(np.bincount(rows["state"], minlength=len(model.backoffs)))
        return cls(arcs[order], offsets, model.backoffs, automaton.begin_state, units)

    def lattice(self, symbols: list[int], beam: int) -> Lattice:
        """Every one of `symbols` must have a unit. The labels are units."""
        room = beam * (len(symbols) + 1)
        edges, nodes = np.empty(room, _EDGE), np.empty(room + 1, _NODE)
        nodes[0] = self.begin_state, 0.0
        work = _Work(self.arcs, self.offsets, self.backoffs, edges, nodes, np.full(self.end_unit + 1, -1))
        node_count, edge_count = _search(work, np.array([*symbols, _END]), beam)
        edges = edges[:edge_count]
        labels = self.arcs["unit"][edges["arc"]]
        return Lattice(node_count, edges["tail"].copy(), edges["head"].copy(), labels, edges["score"].copy())
