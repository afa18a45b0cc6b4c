"""Rows of unequal length in two flat arrays: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def offsets_of(lengths: ArrayLike) -> np.ndarray:
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def span_positions(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The positions inside each span `[start, start + length)`, one span after another."""
    offsets = offsets_of(lengths)
    positions = np.repeat(starts - offsets[:-1], lengths)
    positions += np.arange(offsets[-1])
    return positions


@dataclass(frozen=True, eq=False)
class Ragged:
    values: np.ndarray
    offsets: np.ndarray
    """int64, one more than the rows, from 0 to `len(values)`."""

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence], dtype: DTypeLike = np.int32) -> Self:
        rows = list(rows)
        return cls(np.array(list(chain.from_iterable(rows)), dtype), offsets_of([len(row) for row in rows]))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.values for part in parts]), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        row = range(len(self))[row]
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self.values[start:end] for start, end in pairwise(self.offsets.tolist()))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def filled_length(self) -> int:
        """The number of rows, without any empty ones at the end."""
        return int(np.searchsorted(self.offsets, self.offsets[-1]))

    def row_of_each_value(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.lengths)

    def position_of_each_value(self) -> np.ndarray:
        """Within its row."""
        return span_positions(np.zeros(len(self), np.int64), self.lengths)

    def slice(self, start: int, end: int) -> Self:
        """Rows `start` to `end`, sharing their values with this array."""
        offsets = self.offsets[start : end + 1]
        return type(self)(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])

    def take(self, rows: np.ndarray) -> Self:
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return type(self)(self.values.take(span_positions(starts, lengths), axis=0), offsets_of(lengths))

    def mirrored(self) -> Self:
        """Each row back to front."""
        ends = np.repeat(self.offsets[:-1] + self.offsets[1:] - 1, self.lengths)
        return type(self)(self.values[ends - np.arange(len(ends))], self.offsets)

    def tolist(self) -> list[list]:
        return [row.tolist() for row in self]
