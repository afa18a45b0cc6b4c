"""A number for every pair of positions in a batch of sentence pairs, in each direction."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smtflow.core.ragged import Ragged, offsets_of

BATCH_CELLS = 1 << 23
"""Each batch reads the model's tables once, so batches are large: 64 MB."""


class Cells(NamedTuple):
    """One direction. Sentence `s` is a matrix [generated position, given position] at `starts[s]`."""

    values: np.ndarray
    starts: np.ndarray
    offsets: np.ndarray
    """Of the generated side's sentences."""
    given_offsets: np.ndarray

    def token_places(self) -> tuple[np.ndarray, np.ndarray]:
        """Each generated token's sentence, and its position there."""
        sentences = np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))
        return sentences, np.arange(len(sentences)) - self.offsets[sentences]


class Grid(NamedTuple):
    forward: Cells
    """Generates the target."""
    reverse: Cells


def empty_grid(source: Ragged, target: Ragged) -> Grid:
    starts = offsets_of(source.lengths * target.lengths)
    forward, reverse = np.empty((2, starts[-1]), np.float32)
    return Grid(
        Cells(forward, starts, target.offsets, source.offsets),
        Cells(reverse, starts, source.offsets, target.offsets),
    )


def batches(source: Ragged, target: Ragged, start: int, end: int) -> list[tuple[int, int]]:
    """The sentences `start` to `end` in at least one run. No result depends on where the runs are cut."""
    lengths = [np.diff(side.offsets[start : end + 1]) for side in (source, target)]
    cells = offsets_of(lengths[0] * lengths[1])
    # An even number of equal runs keeps two threads busy to the end.
    runs = 1 if cells[-1] < BATCH_CELLS // 8 else 2 * (cells[-1] // (2 * BATCH_CELLS) + 1)
    cuts = start + np.unique(np.searchsorted(cells, cells[-1] * np.arange(1, runs) // runs))
    return list(pairwise([start, *cuts.tolist(), end]))
