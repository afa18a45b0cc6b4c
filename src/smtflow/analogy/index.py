"""Finds the entries x, y, z with x : y :: z : t for an input t, without a scan of triples.

A proportion needs x + t = y + z in symbol counts. A string's signature is the sum of its symbols' hashes,
so y and z give the signature of x, which is one look-up. The entries are ranked as y by the start that they
share with t, and as z by the end. Pairs are tried in rounds, by the product of their ranks: the nearest
neighbour of one kind meets many of the other. A reach of R costs about R ln R look-ups.
"""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from smtflow.analogy.pieces import NEVER, Terms, count_pieces
from smtflow.core.hashing import HASH_SEED, mix, table_size
from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import common_prefix_length
from smtflow.settings.analogy import AnalogySettings

X, Y, Z, PIECES, OVERLAP = range(5)
"""A proportion: its entries, its pieces, and the symbols that t shares with y's start and z's end."""
_ENTRY, _SHARED, _SIGNATURE = range(3)
_MARK_SHIFT = 40


class _Entries(NamedTuple):
    symbols: np.ndarray
    offsets: np.ndarray
    signatures: np.ndarray
    buckets: np.ndarray
    bucket_offsets: np.ndarray
    marks: np.ndarray


class _Query(NamedTuple):
    symbols: np.ndarray
    signature: int
    starts: np.ndarray
    """int64 [3, ranks]: each neighbour's entry, shared symbols and signature."""
    ends: np.ndarray
    reach: int
    max_pieces: int


def signatures_of(rows: Ragged) -> np.ndarray:
    """int64 [rows]; sums wrap around."""
    symbols = rows.values.astype(np.int64)
    sums = offsets_of(mix(mix(HASH_SEED, symbols), symbols))  # type: ignore[arg-type]
    return np.diff(sums[rows.offsets])


@inner
def terms_of(symbols: np.ndarray, offsets: np.ndarray, x: int, y: int, z: int) -> Terms:
    return (
        symbols[offsets[x] : offsets[x + 1]],
        symbols[offsets[y] : offsets[y + 1]],
        symbols[offsets[z] : offsets[z + 1]],
    )


@kernel
def _walk_outward(
    entries: np.ndarray, shared: np.ndarray, place: int, left_shared: int, right_shared: int, out: np.ndarray
) -> None:
    """Merge the entries before and after `place`, by what they share with the input and then by distance."""
    left, right = place - 1, place
    for rank in range(out.shape[1]):
        is_left_nearer = left_shared + (place - left <= right - place) > right_shared
        if right == len(entries) or (left >= 0 and is_left_nearer):
            out[_ENTRY, rank], out[_SHARED, rank] = entries[left], left_shared
            left_shared = min(left_shared, shared[left])
            left -= 1
        else:
            out[_ENTRY, rank], out[_SHARED, rank] = entries[right], right_shared
            right += 1
            right_shared = min(right_shared, shared[right])


@kernel
def _search(entries: _Entries, query: _Query, layers: np.ndarray, found: np.ndarray) -> int:
    starts, ends, marks = query.starts, query.ends, entries.marks
    ranks, mask = starts.shape[1], len(marks) - 1
    count = done = 0
    while done < min(query.reach, ranks * ranks):
        limit = min(2 * done + 1, query.reach)
        for first in range(min(limit, ranks)):
            difference = starts[_SIGNATURE, first] - query.signature
            for second in range(done // (first + 1), min(limit // (first + 1), ranks)):
                wanted = difference + ends[_SIGNATURE, second]
                bucket = wanted & mask
                if not marks[bucket] >> (wanted >> _MARK_SHIFT & 7) & 1:
                    continue
                for slot in range(entries.bucket_offsets[bucket], entries.bucket_offsets[bucket + 1]):
                    x, y, z = entries.buckets[slot], starts[_ENTRY, first], ends[_ENTRY, second]
                    if entries.signatures[x] != wanted:
                        continue
                    terms = terms_of(entries.symbols, entries.offsets, x, y, z)
                    pieces = count_pieces(terms, query.symbols, layers, query.max_pieces)
                    if pieces != NEVER:
                        found[count, X], found[count, Y], found[count, Z] = x, y, z
                        found[count, PIECES] = pieces
                        found[count, OVERLAP] = starts[_SHARED, first] + ends[_SHARED, second]
                        count += 1
                        if count == len(found):
                            return count
        done = limit
    return count


@dataclass(frozen=True, eq=False)
class Order:
    """Entries sorted by their symbols, read forwards (`step` 1) or backwards (-1)."""

    step: int
    entries: np.ndarray
    shared: np.ndarray
    """int64 [entries + 1]: the symbols that each shares with the one before it."""

    @classmethod
    def build(cls, inputs: Ragged, entries: np.ndarray, step: int) -> Self:
        keys = [row[::step] for row in inputs.take(entries).tolist()]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        shared = [common_prefix_length(*pair) for pair in pairwise([[], *(keys[n] for n in order), []])]
        return cls(step, entries[order], np.array(shared, np.int64))

    def neighbours(self, inputs: Ragged, symbols: np.ndarray, out: np.ndarray) -> None:
        def key(place: int) -> list[int]:
            is_inside = 0 <= place < len(self.entries)
            return inputs[self.entries[place]].tolist()[:: self.step] if is_inside else []

        wanted = symbols.tolist()[:: self.step]
        place = bisect_left(range(len(self.entries)), wanted, key=key)
        left, right = common_prefix_length(wanted, key(place - 1)), common_prefix_length(wanted, key(place))
        _walk_outward(self.entries, self.shared, place, left, right, out)


@dataclass(frozen=True, eq=False)
class CountIndex:
    inputs: Ragged
    signatures: np.ndarray
    buckets: Ragged
    """The entries, by the low bits of their signatures."""
    marks: np.ndarray
    """uint8 [buckets]: a bit for three more bits of each signature. It ends most look-ups in the cache."""
    by_start: Order
    by_end: Order

    @classmethod
    def build(cls, inputs: Ragged, entries: np.ndarray) -> Self:
        """Only `entries` take part in proportions."""
        signatures, size = signatures_of(inputs), table_size(len(entries))
        homes, marks = signatures[entries] & (size - 1), np.zeros(size, np.uint8)
        np.bitwise_or.at(marks, homes, (1 << (signatures[entries] >> _MARK_SHIFT & 7)).astype(np.uint8))
        members = entries[np.argsort(homes, kind="stable")]
        buckets = Ragged(members, offsets_of(np.bincount(homes, minlength=size)))
        orders = (Order.build(inputs, entries, step) for step in (1, -1))
        return cls(inputs, signatures, buckets, marks, *orders)

    def proportions(self, symbols: np.ndarray, settings: AnalogySettings, layers: np.ndarray) -> np.ndarray:
        """int64 [proportions, 5], nearest first; see `X`. `layers` has room for the longest entry."""
        found = np.empty((settings.proportions, 5), np.int64)
        if len(symbols) == 0:
            return found[:0]
        starts, ends = np.empty((2, 3, min(settings.reach, len(self.by_start.entries))), np.int64)
        for order, near in ((self.by_start, starts), (self.by_end, ends)):
            order.neighbours(self.inputs, symbols, near)
            near[_SIGNATURE] = self.signatures[near[_ENTRY]]
        signature = int(signatures_of(Ragged(symbols, np.array([0, len(symbols)])))[0])
        query = _Query(symbols, signature, starts, ends, settings.reach, settings.max_pieces)
        inputs, buckets = self.inputs, self.buckets
        entries = _Entries(
            inputs.values, inputs.offsets, self.signatures, buckets.values, buckets.offsets, self.marks
        )
        return found[: _search(entries, query, layers, found)]
