"""Phrases as rows of a fixed width, which are quick to number, group and store.

A fingerprint is 96 bits of hash. Among a billion phrases, the chance that two share one is 1 in 10^11.
"""

import numpy as np

from smtflow.core.hashing import HASH_SEED, mix, table_size
from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT

WIDTH = 3
SPARE = 3
"""The column after a fingerprint, for a number that goes with it."""

_SECOND_SEED = 0x5851F42D4C957F2D


@kernel
def _fingerprint(words: np.ndarray, starts: np.ndarray, ends: np.ndarray, rows: np.ndarray) -> None:
    first, second = HASH_SEED, _SECOND_SEED
    start = end = 0
    for row in range(len(starts)):
        # Most spans only lengthen the one before.
        if starts[row] != start or ends[row] < end:
            first, second = HASH_SEED, _SECOND_SEED
            start = end = starts[row]
        while end < ends[row]:
            first, second = mix(first, words[end]), mix(second, words[end])
            end += 1
        rows[row, 0], rows[row, 1], rows[row, 2], rows[row, SPARE] = first, first >> 32, second, 0


def fingerprints(words: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """int32 [spans, 4], from int32 positions. The first column is the low half of `hash_span`."""
    rows = np.empty((len(starts), WIDTH + 1), np.int32)
    _fingerprint(words, starts, ends, rows)
    return rows


@inner
def _differ(rows: np.ndarray, one: int, other: int, last: int) -> bool:
    gaps = rows[one, last] ^ rows[other, last]
    for column in range(WIDTH):
        gaps |= rows[one, column] ^ rows[other, column]
    return gaps != 0


@kernel
def _number(rows: np.ndarray, last: int, slots: np.ndarray, ids: np.ndarray, firsts: np.ndarray) -> int:
    distinct = 0
    for row in range(len(rows)):
        slot = mix(rows[row, 0], rows[row, last]) & (len(slots) - 1)
        while slots[slot] != ABSENT and _differ(rows, row, slots[slot], last):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == ABSENT:
            slots[slot], firsts[distinct], ids[row] = row, row, distinct
            distinct += 1
        else:
            ids[row] = ids[slots[slot]]
    return distinct


def number_rows(rows: np.ndarray, *, with_spare: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct fingerprints as they first occur. Gives each row's number, and each one's row."""
    slots = np.full(table_size(len(rows)), ABSENT, np.int32)
    ids, firsts = np.empty((2, len(rows)), np.int32)
    distinct = _number(rows, SPARE if with_spare else WIDTH - 1, slots, ids, firsts)
    return ids, firsts[:distinct]


@kernel
def _group(keys: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> None:
    for key in keys:
        offsets[key] += 1
    for key in range(1, len(offsets)):
        offsets[key] += offsets[key - 1]
    for row in range(len(keys) - 1, -1, -1):
        offsets[keys[row]] -= 1
        rows[offsets[keys[row]]] = row


def group_rows(keys: np.ndarray, groups: int) -> Ragged:
    """A counting sort: for each int32 key below `groups`, the rows that have it, in rising order."""
    grouped = Ragged(np.empty(len(keys), np.int32), np.zeros(groups + 1, np.int64))
    _group(keys, grouped.offsets, grouped.values)
    return grouped


def phrase_hashes(phrases: Ragged) -> np.ndarray:
    bounds = phrases.offsets.astype(np.int32)
    return fingerprints(phrases.values, bounds[:-1], bounds[1:])[:, 0].copy()


@kernel
def _place(hashes: np.ndarray, first_id: int, slots: np.ndarray) -> None:
    for row in range(len(hashes)):
        slot = hashes[row] & (len(slots) - 1)
        while slots[slot] != ABSENT:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = first_id + row


def slots_of(hashes: list[np.ndarray]) -> np.ndarray:
    """The slots of a `SequenceSet` of distinct phrases, from the `phrase_hashes` of its runs of rows."""
    slots = np.full(table_size(sum(map(len, hashes))), ABSENT, np.int32)
    placed = 0
    for run in hashes:
        _place(run, placed, slots)
        placed += len(run)
    return slots
