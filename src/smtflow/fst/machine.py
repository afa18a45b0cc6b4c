"""A weighted transducer as plain data, and those that tables of strings give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

EPSILON = ""


class Arc(NamedTuple):
    tail: int
    head: int
    input: str
    output: str
    log_weight: float


@dataclass(frozen=True)
class Machine:
    """Paths run from state 0 to `final`, and may pass through either on the way."""

    arcs: tuple[Arc, ...]
    final: int

    @classmethod
    def from_table(cls, entries: Iterable[tuple[str, Sequence[str], float]]) -> Self:
        """Rewrite any sequence of symbols by (symbol, what it yields, log weight) entries.

        The outputs form a trie, so a search from the output side follows a shared prefix only once.
        """
        arcs: list[Arc] = []
        children: dict[tuple[int, str], int] = {}
        for symbol, outputs, log_weight in entries:
            state = 0
            for output in outputs[:-1]:
                if (state, output) not in children:
                    children[state, output] = len(children) + 1
                    arcs.append(Arc(state, len(children), EPSILON, output, 0.0))
                state = children[state, output]
            arcs.append(Arc(state, 0, symbol, outputs[-1] if outputs else EPSILON, log_weight))
        return cls(tuple(arcs), 0)

    def inverted(self) -> Self:
        arcs = (Arc(arc.tail, arc.head, arc.output, arc.input, arc.log_weight) for arc in self.arcs)
        return type(self)(tuple(arcs), self.final)
