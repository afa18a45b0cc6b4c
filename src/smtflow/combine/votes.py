"""Which systems hold each n-gram of a sentence, and what else speaks for it.

An item is one occurrence of an n-gram in a sentence, as in `metrics/ngrams.py`. Only those that some system
holds are kept. Their share is the part of the systems that hold them.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.metrics.ngrams import NgramItems
from smtflow.metrics.sums import ORDERS

_KEY_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class OrderVotes(NamedTuple):
    """The items of one order."""

    items: np.ndarray
    sentences: np.ndarray
    keys: np.ndarray
    """A hash of the words, the same in every sentence."""
    shares: np.ndarray
    columns: np.ndarray
    """[items, columns]: first whether each system holds it."""
    parts: np.ndarray
    """[2, items]: the items of its first and of its last n - 1 words."""
    is_right: np.ndarray
    """Whether a reference holds it."""


def _is_repeat(keys: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    is_repeat = np.ones(len(keys), bool)
    is_repeat[np.unique(keys * _KEY_FACTOR + sentences.astype(np.uint64), return_index=True)[1]] = False
    return is_repeat


def _columns(holders: np.ndarray, sentence_of_item: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`holders` is [items, systems], and `lengths` has each sentence's mean length."""

    def mean_share(weights: np.ndarray) -> np.ndarray:
        sums, totals = (np.bincount(sentence_of_item, w, len(lengths)) for w in (weights * shares, weights))
        return (sums / np.maximum(totals, np.finfo(float).tiny))[sentence_of_item]

    shares = holders.mean(axis=1)
    agreement = mean_share(shares)
    # A vote counts for more if, in this sentence, its system agrees with the others.
    standing = np.column_stack([mean_share(own) for own in holders.T])
    backing = (holders * (standing - standing.mean(axis=1, keepdims=True))).sum(axis=1)
    own = (np.log(shares), shares**2, backing, agreement, agreement * shares)
    return np.column_stack((holders, *own, np.log1p(lengths)[sentence_of_item], np.ones(len(shares))))


@dataclass(frozen=True, eq=False)
class Votes:
    items: NgramItems
    orders: list[OrderVotes]

    @classmethod
    def count(cls, words: Ragged, systems: int, references: int = 0) -> Self:
        """For each sentence, `words` has a row for each system and then one for each reference."""
        size = systems + references
        items = NgramItems.number(words, np.arange(0, len(words) + 1, size), ORDERS)
        roles = np.arange(len(words)) % size
        holders = np.column_stack([items.item_weights((roles == n) * 1.0) for n in range(systems)])
        is_right = items.item_weights((roles >= systems) * 1.0) > 0
        held = np.flatnonzero(holders.any(axis=1))
        sentences, orders = np.divmod(items.first_items.ravel().searchsorted(held, "right") - 1, ORDERS + 1)
        columns = _columns(
            holders[held], sentences, words.lengths.reshape(-1, size)[:, :systems].mean(axis=1)
        )

        found, positions = [], np.zeros(len(holders), np.int64)
        for order in range(ORDERS):
            positions[items.items[order, ::-1]] = np.arange(len(words.values))[::-1]
            rows = np.flatnonzero(orders == order)
            own, starts = held[rows], positions[held[rows]]
            keys = np.zeros(len(own), np.uint64)
            for place in range(order + 1):
                keys = (keys + words.values[starts + place].astype(np.uint64)) * _KEY_FACTOR
            features = np.column_stack((columns[rows], _is_repeat(keys, sentences[rows])))
            parts = items.items[order - 1, [starts, starts + 1]] if order else np.empty((0, len(own)), int)
            shares = holders[own].mean(axis=1)
            found.append(OrderVotes(own, sentences[rows], keys, shares, features, parts, is_right[own]))
        return cls(items, found)
