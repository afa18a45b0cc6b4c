"""Clipped n-gram matches within lists of sentences.

Each (n-gram, k-th occurrence in a sentence) of a list is numbered as an item. A sentence is then a
set of items, and the clipped matches of two sentences, Σ min(count, count'), are the size of their
intersection: a population count, once the sets are bits. The tokens may be words or characters.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba.extending import intrinsic

from smtflow.core.hashing import HASH_SEED, mix, table_size
from smtflow.core.jit import kernel
from smtflow.core.ragged import Ragged, offsets_of

LISTS_PER_CHUNK = 64
"""Few enough lists that their items stay in the processor's cache."""

_NO_ITEM = 0
_KEY, _NEXT_OCCURRENCE, _LAST_ROW, _LAST_ITEM = range(4)


@kernel
def _number_items(
    tokens: np.ndarray,
    rows: np.ndarray,
    lists: np.ndarray,
    slots: np.ndarray,
    records: np.ndarray,
    items: np.ndarray,
    first_items: np.ndarray,
) -> None:
    """An n-gram's key is the item of its first n - 1 tokens' first occurrence, and its last token."""
    count = _NO_ITEM + 1
    for group in range(len(lists) - 1):
        start = rows[lists[group]]
        size = table_size(rows[lists[group + 1]] - start)
        for order in range(len(items)):
            first_items[group, order] = count
            for slot in range(size):
                slots[slot] = _NO_ITEM
            for row in range(lists[group], lists[group + 1]):
                for position in range(rows[row], rows[row + 1] - order):
                    prefix = slots[size + position - start] if order else _NO_ITEM
                    key = np.int64(prefix) << 32 | tokens[position + order]
                    slot = mix(HASH_SEED, key) & (size - 1)
                    while slots[slot] != _NO_ITEM and records[slots[slot], _KEY] != key:
                        slot = (slot + 1) & (size - 1)
                    if slots[slot] == _NO_ITEM:
                        slots[slot], records[count, _KEY], records[count, _LAST_ROW] = count, key, -1
                        count += 1
                    item = ngram = slots[size + position - start] = slots[slot]
                    if records[ngram, _LAST_ROW] == row:
                        last = records[ngram, _LAST_ITEM]
                        if records[last, _NEXT_OCCURRENCE] == _NO_ITEM:
                            records[last, _NEXT_OCCURRENCE] = count
                            count += 1
                        item = records[last, _NEXT_OCCURRENCE]
                    records[ngram, _LAST_ROW], records[ngram, _LAST_ITEM] = row, item
                    items[order, position] = item
        first_items[group, len(items)] = count


@kernel
def _spread_weights(items: np.ndarray, rows: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    for order in range(len(items)):
        for row in range(len(weights)):
            for position in range(rows[row], rows[row + 1] - order):
                totals[items[order, position]] += weights[row]


@kernel
def _sum_values(items: np.ndarray, rows: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    for order in range(len(items)):
        for row in range(len(sums)):
            total = 0.0
            for position in range(rows[row], rows[row + 1] - order):
                total += values[items[order, position]]
            sums[row, order] = total


@intrinsic
def _popcount(typing_context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@kernel
def _set_bits(items: np.ndarray, rows: np.ndarray, item_bits: np.ndarray, bits: np.ndarray) -> None:
    for order in range(len(items)):
        for row in range(len(rows) - 1):
            for position in range(rows[row], rows[row + 1] - order):
                bit = item_bits[items[order, position]]
                if bit >= 0:
                    bits[order, bit >> 6, row] |= 1 << (bit & 63)


@kernel
def _count_shared_bits(bits: np.ndarray, rows: np.ndarray, matches: np.ndarray) -> None:
    for order in range(len(bits)):
        for row in range(len(rows)):
            for word in range(bits.shape[1]):
                own = bits[order, word, rows[row]]
                if own:
                    for other in range(bits.shape[2]):
                        matches[order, row, other] += _popcount(own & bits[order, word, other])


@dataclass(frozen=True, eq=False)
class NgramItems:
    rows: np.ndarray
    """Offsets of the sentences among the tokens."""
    lists: np.ndarray
    """Offsets of the lists among the sentences."""
    items: np.ndarray
    """int32 [orders, tokens]: the item that starts at each token."""
    first_items: np.ndarray
    """[lists, orders + 1]: the items of one list and order run from one entry up to the next."""

    @classmethod
    def number(cls, sentences: Ragged, lists: np.ndarray, orders: int) -> Self:
        """`sentences` holds int32 ids, none negative."""
        tokens, rows = sentences.values, sentences.offsets
        longest = int(np.diff(rows[lists]).max(initial=0))
        # A hash table of n-grams, followed by the n-gram that starts at each token of the list.
        slots = np.empty(table_size(longest) + longest, np.int32)
        records = np.zeros((orders * len(tokens) + 1, 4), np.int64)
        items = np.zeros((orders, len(tokens)), np.int32)
        first_items = np.empty((len(lists) - 1, orders + 1), np.int64)
        _number_items(tokens, rows, lists, slots, records, items, first_items)
        return cls(rows, lists, items, first_items)

    def item_weights(self, sentence_weights: np.ndarray) -> np.ndarray:
        """For each item, the total weight of the sentences that hold it."""
        totals = np.zeros(self.first_items.max(initial=0))
        _spread_weights(self.items, self.rows, sentence_weights, totals)
        return totals

    def sentence_sums(self, item_values: np.ndarray) -> np.ndarray:
        """[sentences, orders]: the total value of the items that each sentence holds."""
        sums = np.empty((len(self.rows) - 1, len(self.items)))
        _sum_values(self.items, self.rows, item_values, sums)
        return sums

    def bits(self, sentences: np.ndarray) -> np.ndarray:
        """[orders, words, all sentences] of a single list: which of the items of `sentences` each holds."""
        (first_items,), size = self.first_items, len(self.rows) - 1
        is_held = self.item_weights(np.bincount(sentences, minlength=size).astype(np.float64)) > 0
        held_before = offsets_of(is_held)
        first_bits = held_before[first_items]
        item_bits = np.where(is_held, held_before[:-1], -1)
        item_bits[first_items[0] :] -= np.repeat(first_bits[:-1], np.diff(first_items))
        bits = np.zeros((len(self.items), np.diff(first_bits).max() // 64 + 1, size), np.int64)
        _set_bits(self.items, self.rows, item_bits, bits)
        return bits


def shared_bits(bits: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """[orders, sentences, all sentences]: the clipped matches of some of those that `bits` was made for."""
    matches = np.zeros((len(bits), len(sentences), bits.shape[2]), np.int32)
    _count_shared_bits(bits, sentences, matches)
    return matches


def ngram_counts(lengths: np.ndarray, orders: int) -> np.ndarray:
    """[sentences, orders]: how many n-grams sentences of these lengths have."""
    return np.maximum(lengths[:, None] - np.arange(orders), 0)


def reference_matches(
    sentences: Ragged, sizes: np.ndarray, references: int, orders: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each [references, candidates, orders]: the candidate's n-grams, the reference's, and their matches.

    Each list of `sentences` has its references, and then as many candidates as `sizes` says.
    """
    lists = offsets_of(sizes + references)
    reference_rows = lists[:-1] + np.arange(references)[:, None]
    candidates = np.delete(np.arange(len(sentences)), reference_rows)
    items, counts = NgramItems.number(sentences, lists, orders), ngram_counts(sentences.lengths, orders)
    matches = np.empty((references, len(candidates), orders), np.int64)
    for against, rows in zip(matches, reference_rows, strict=True):
        is_reference = np.zeros(len(sentences))
        is_reference[rows] = 1
        against[:] = items.sentence_sums(items.item_weights(is_reference))[candidates]
    own = np.broadcast_to(counts[candidates], matches.shape)
    return own, np.repeat(counts[reference_rows], sizes, axis=1), matches
