"""A numbered set of distinct sequences: words as bytes, phrases and sentences as word ids.

The hash table is a plain array, so a stored set answers look-ups straight from a memory map.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.hashing import hash_span, table_size
from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import Ragged

ABSENT = -1
_FIRST_CAPACITY = 1 << 14


@inner
def find_slot(
    slots: np.ndarray, stored: np.ndarray, offsets: np.ndarray, values: np.ndarray, start: int, end: int
) -> int:
    """The slot that holds `values[start:end]`, or the empty one where it belongs."""
    slot = hash_span(values, start, end) & (len(slots) - 1)
    while slots[slot] != ABSENT:
        first = offsets[slots[slot]]
        if offsets[slots[slot] + 1] - first == end - start:
            same = 0
            while same < end - start and stored[first + same] == values[start + same]:
                same += 1
            if same == end - start:
                break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _find_spans(
    slots: np.ndarray,
    stored: np.ndarray,
    offsets: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    ids: np.ndarray,
) -> None:
    for span in range(len(starts)):
        ids[span] = slots[find_slot(slots, stored, offsets, values, starts[span], ends[span])]


@kernel
def _add_spans(
    slots: np.ndarray,
    stored: np.ndarray,
    offsets: np.ndarray,
    count: int,
    values: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    ids: np.ndarray,
) -> tuple[int, int]:
    """Number spans until the arrays are full. Returns how many were read, and the set's new size."""
    for span in range(len(starts)):
        start, end = starts[span], ends[span]
        slot = find_slot(slots, stored, offsets, values, start, end)
        if slots[slot] == ABSENT:
            used = offsets[count]
            if count + 1 == len(offsets) or used + end - start > len(stored):
                return span, count
            for step in range(end - start):
                stored[used + step] = values[start + step]
            offsets[count + 1] = used + end - start
            slots[slot] = count
            count += 1
        ids[span] = slots[slot]
    return len(starts), count


@dataclass(frozen=True, eq=False)
class SequenceSet:
    rows: Ragged
    slots: np.ndarray

    @classmethod
    def from_spans(cls, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[Self, np.ndarray]:
        """The distinct spans of `values`, numbered in order of first occurrence, and each span's number."""
        builder = SequenceSetBuilder(values.dtype)
        ids = builder.add(values, starts, ends)
        return cls(builder.rows(), builder.slots), ids

    @classmethod
    def from_rows(cls, rows: Ragged) -> tuple[Self, np.ndarray]:
        return cls.from_spans(rows.values, rows.offsets[:-1], rows.offsets[1:])

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The number of each span of `values`, or `ABSENT`."""
        ids = np.empty(len(starts), np.int32)
        _find_spans(self.slots, self.rows.values, self.rows.offsets, values, starts, ends, ids)
        return ids


class SequenceSetBuilder:
    """Numbers sequences block by block, in memory that grows with the distinct ones only."""

    def __init__(self, dtype: np.dtype) -> None:
        self._count = 0
        self._stored = np.empty(4 * _FIRST_CAPACITY, dtype)
        self._offsets = np.zeros(_FIRST_CAPACITY + 1, np.int64)
        self.slots = np.full(table_size(_FIRST_CAPACITY), ABSENT, np.int32)

    def add(self, values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The number of each span of `values`; `starts` and `ends` are int64."""
        ids = np.empty(len(starts), np.int32)
        done = 0
        while True:
            table = (self.slots, self._stored, self._offsets, self._count)
            read, self._count = _add_spans(*table, values, starts[done:], ends[done:], ids[done:])
            done += read
            if done == len(starts):
                return ids
            self._grow()

    def rows(self) -> Ragged:
        offsets = self._offsets[: self._count + 1]
        return Ragged(self._stored[: offsets[-1]], offsets)

    def _grow(self) -> None:
        if self._count + 1 < len(self._offsets):
            self._stored = np.concatenate((self._stored, np.empty_like(self._stored)))
            return
        known = self.rows()
        self._offsets = np.zeros(2 * self._count + 1, np.int64)
        self.slots = np.full(table_size(2 * self._count), ABSENT, np.int32)
        self._count = 0
        self.add(known.values, known.offsets[:-1], known.offsets[1:])


def common_prefix_length(first: Sequence, second: Sequence) -> int:
    for place, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return place
    return min(len(first), len(second))
