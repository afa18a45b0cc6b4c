"""The best distinct outputs of a cascade of machines.

rustfst composes the input with one machine after another, so the machines are never composed with each
other, and `core.lattice` lists the strings of the result. A string has the weight of its best path.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.lattice import Lattice, k_best
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.fst.machine import EPSILON, Arc, Machine

try:
    from rustfst import Tr, VectorFst
except ModuleNotFoundError:
    raise InputError("a cascade needs rustfst-python. Install it: pip install 'smtflow[fst]'") from None


def _lattice(fst: Any) -> Lattice:
    """Of a trimmed machine, labelled by its outputs."""
    fst.top_sort()
    end, rows = fst.num_states(), []
    # One call for the text is much quicker than several for each arc. Weights are costs.
    for line in str(fst).splitlines():
        fields = line.split("\t")
        if len(fields) > 2:
            rows.append((fields[0], fields[1], fields[3], fields[4] if len(fields) > 4 else "0"))
        else:
            rows.append((fields[0], str(end), "0", fields[1] if len(fields) > 1 else "0"))
    table = np.array(rows, np.float64)
    table = table[np.argsort(table[:, 0], kind="stable")]
    tails, heads, labels = (table[:, column].astype(np.int32) for column in range(3))
    if (heads <= tails).any():
        raise InputError("the cascade can loop without reading a symbol. Remove that cycle of *e* arcs.")
    return Lattice(end + 1, tails, heads, labels, -table[:, 3])


class Cascade:
    """Machines in order, each reading what the one before it writes."""

    def __init__(self, machines: Sequence[Machine]) -> None:
        used = (symbol for machine in machines for arc in machine.arcs for symbol in (arc.input, arc.output))
        self._symbols = list(dict.fromkeys((EPSILON, *used)))
        self._ids = {symbol: number for number, symbol in enumerate(self._symbols)}
        self._spellings = Ragged.from_rows([[], *([number] for number in range(1, len(self._symbols)))])
        self._machines = [self._compile(machine.arcs, machine.final) for machine in machines]

    def _compile(self, arcs: Sequence[Arc], final: int) -> Any:
        fst = VectorFst()
        for _ in range(1 + max([final, *(max(arc.tail, arc.head) for arc in arcs)])):
            fst.add_state()
        fst.set_start(0)
        fst.set_final(final, 0.0)
        for arc in arcs:
            fst.add_tr(arc.tail, Tr(self._ids[arc.input], self._ids[arc.output], -arc.log_weight, arc.head))
        fst.tr_sort(ilabel_cmp=True)
        return fst

    def _spell(self, labels: Iterable[int]) -> list[str]:
        return [self._symbols[label] for label in labels if label]

    def best(self, symbols: Sequence[str], k: int) -> list[tuple[list[str], float]]:
        """Up to `k` outputs for `symbols` with their log weights, best first."""
        if not all(symbol in self._ids for symbol in symbols):
            return []
        chain = [Arc(place, place + 1, EPSILON, symbol, 0.0) for place, symbol in enumerate(symbols)]
        fst = self._compile(chain, len(chain))
        for machine in self._machines:
            fst.tr_sort(ilabel_cmp=False)
            fst = fst.compose(machine)
            if not fst.num_states():
                return []
        lattice = _lattice(fst)
        paths, scores = k_best(lattice, self._spellings, k)
        outputs = [self._spell(lattice.labels[path]) for path in paths]
        return list(zip(outputs, scores.tolist(), strict=True))

    def best_of_each(
        self, inputs: Sequence[Sequence[str]], k: int, threads: int | None = None
    ) -> list[list[tuple[list[str], float]]]:
        """`best` for many inputs. rustfst releases the GIL, and only reads the shared machines."""
        found = map_threads(lambda symbols: self.best(symbols, k), inputs, threads)
        return list(with_progress(found, len(inputs), "searching"))
