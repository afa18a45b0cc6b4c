"""A sentence alignment: a chain of beads, each a run of source lines and the target lines that match it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np


class Bead(NamedTuple):
    source: range
    target: range
    confidence: float

    def __str__(self) -> str:
        return f"{list(self.source)}:{list(self.target)}:{self.confidence:.2f}"


@dataclass(frozen=True, eq=False)
class Beads:
    """Every line of both sides is in exactly one bead. One side of a bead may be empty."""

    cuts: np.ndarray
    """int64 [beads + 1, 2]: the source and target lines that precede each bead, then the totals."""
    confidences: np.ndarray
    """float64 [beads]: posterior probabilities."""

    def __len__(self) -> int:
        return len(self.confidences)

    def __iter__(self) -> Iterator[Bead]:
        sources, targets = (starmap(range, pairwise(side)) for side in self.cuts.T.tolist())
        return map(Bead, sources, targets, self.confidences.tolist())

    def lines(self) -> list[str]:
        """Each bead as `[0, 1]:[2]:0.97`."""
        return list(map(str, self))
