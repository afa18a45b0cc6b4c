"""Lays out the hash table of `smtflow.lm.model` a segment at a time, so that it need not fit in memory."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.jit import kernel
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.scratch import Scratch
from smtflow.lm.bins import Pile, bin_count, collect, deal
from smtflow.lm.model import EMPTY_STATE, TRANSITION, home_slot

# Most probes of a decoder find nothing, and such a probe reads 2.5 slots at this load but 5 at two thirds.
_SLOTS_PER_NGRAM = 2
_MAX_NGRAMS = (2**31 - 2) // _SLOTS_PER_NGRAM
# In a table that is half empty, so many slots surely have room for what the segment before leaves over.
_HEAD_SLOTS = 1 << 12


def slot_count(ngrams: int) -> int:
    """The size of the table for that many n-grams above the unigrams."""
    if ngrams > _MAX_NGRAMS:
        raise InputError(f"{ngrams:,} n-grams are over the limit of {_MAX_NGRAMS:,}. Lower the order.")
    return _SLOTS_PER_NGRAM * ngrams + 1


@kernel
def _find_segments(rows: np.ndarray, slots: int, segment_slots: int, segments: np.ndarray) -> None:
    for number in range(len(rows)):
        segments[number] = home_slot(slots, rows[number]["state"], rows[number]["word"]) // segment_slots


@kernel
def _insert(rows: np.ndarray, slots: int, start: int, segment: np.ndarray) -> int:
    """Rows that run off the segment's end move to the front of `rows`. Returns how many."""
    left = 0
    for number in range(len(rows)):
        slot = home_slot(slots, rows[number]["state"], rows[number]["word"]) - start
        while slot < len(segment) and segment[slot]["state"] != EMPTY_STATE:
            slot += 1
        if slot < len(segment):
            segment[slot] = rows[number]
        else:
            rows[left] = rows[number]
            left += 1
    return left


class TableLayout:
    def __init__(self, ngrams: int) -> None:
        self.slots, self._count = slot_count(ngrams), bin_count(ngrams)
        self._segment_slots = -(-self.slots // self._count)

    def deal(self, rows: np.ndarray, scratch: Scratch) -> Pile:
        """Sort some transitions by their segments."""
        segments = np.empty(len(rows), np.uint8)
        _find_segments(rows, self.slots, self._segment_slots, segments)
        return deal(rows.view(f"V{rows.itemsize}"), segments, self._count, scratch)

    def _fill(self, piles: Sequence[Pile], number: int) -> tuple[np.ndarray, np.ndarray]:
        """A segment, and the rows that go on into the next."""
        start = number * self._segment_slots
        segment = np.zeros(min(self._segment_slots, self.slots - start), TRANSITION)
        rows = collect(piles, number).view(TRANSITION) if piles else segment[:0]
        return segment, rows[: _insert(rows, self.slots, start, segment)].copy()

    def segments(self, piles: Sequence[Pile], threads: int | None) -> Iterator[np.ndarray]:
        """The whole table, in order."""
        # The table is a ring, so the last segment runs on into the first.
        filled = map_threads(partial(self._fill, piles), [self._count - 1, *range(self._count - 1)], threads)
        last = next(filled)
        carried = last[1]
        for segment, overflow in with_progress(chain(filled, [last]), self._count, "storing n-grams"):
            head = segment["state"][: len(carried) + _HEAD_SLOTS]
            segment[np.flatnonzero(head == EMPTY_STATE)[: len(carried)]] = carried
            carried = overflow
            yield segment
