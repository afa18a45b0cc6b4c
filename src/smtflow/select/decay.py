"""Feature decay (Biçici and Yuret): take the best sentence, lower the value of its n-grams, and repeat.

    value(f) = log(|U| / count_U(f))^i · |f|^l · (1 + count_L(f))^-c · d^count_L(f)
    score(S) = Σ value(f) / |S|^s, over the distinct n-grams f of S that are features

|U| is the number of words in the pool. count_U and count_L count the sentences that hold f, in the pool
and among those taken. Scores only fall, so the queue is lazy: only its top is ever scored again.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.heap import MAX_ITEMS, entry, heapify, remove_top, sift_down, top_item
from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.select.ngrams import distinct_ngrams, held_ngrams, sentence_counts
from smtflow.settings.select import DecaySettings

# Smaller values count as none: they would soon be denormal, which is slow.
_LEAST_VALUE = 1e-200


@dataclass(frozen=True, eq=False)
class Candidates:
    """Sentences to choose from, as the features that they hold."""

    held: Ragged
    """int32: the distinct features of each sentence."""
    lengths: np.ndarray
    """The words of each sentence."""
    ngram_lengths: np.ndarray
    """|f| for each feature."""
    idf: np.ndarray
    """log(|U| / count_U(f)) for each feature."""

    @classmethod
    def for_text(cls, pool: Text, text: Text, order: int, threads: int | None = None) -> Self:
        """The features are the n-grams of `text`."""
        features = distinct_ngrams(text.in_vocab(pool.vocab), order)
        held = held_ngrams(features, pool.sentences, order, threads)
        idf = inverse_frequency(sentence_counts(held, len(features)), len(pool.sentences.values))
        return cls(held, pool.sentences.lengths, features.rows.lengths, idf)


def inverse_frequency(counts: np.ndarray, pool_words: int) -> np.ndarray:
    return np.log(max(pool_words, 1) / np.maximum(counts, 1))


class _Scores(NamedTuple):
    held: np.ndarray
    offsets: np.ndarray
    scales: np.ndarray
    values: np.ndarray
    times_taken: np.ndarray
    decay_factor: float
    decay_exponent: float


@inner
def _queue_entry(scores: _Scores, row: int) -> int:
    total = 0.0
    for position in range(scores.offsets[row], scores.offsets[row + 1]):
        total += scores.values[scores.held[position]]
    # Of equal scores the higher item wins, and that should be the earlier row.
    return entry(total * scores.scales[row], MAX_ITEMS - 1 - row)


@inner
def _decay(scores: _Scores, row: int) -> None:
    for position in range(scores.offsets[row], scores.offsets[row + 1]):
        ngram = scores.held[position]
        scores.times_taken[ngram] += 1
        times = scores.times_taken[ngram]
        value = scores.values[ngram] * scores.decay_factor * (times / (times + 1)) ** scores.decay_exponent
        scores.values[ngram] = value if value > _LEAST_VALUE else 0.0


@kernel
def _take_best(scores: _Scores, costs: np.ndarray, budget: int, heap: np.ndarray, taken: np.ndarray) -> int:
    size = count = 0
    for row in range(len(costs)):
        if costs[row]:
            heap[size] = _queue_entry(scores, row)
            size += 1
    heapify(heap, size)
    while size and budget > 0:
        row = MAX_ITEMS - 1 - top_item(heap)
        if costs[row] > budget:
            size = remove_top(heap, size)
            continue
        current = _queue_entry(scores, row)
        sift_down(heap, size, 0, current)
        if heap[0] == current:
            size = remove_top(heap, size)
            _decay(scores, row)
            taken[count] = row
            count += 1
            budget -= costs[row]
    return count


def take_by_decay(
    candidates: Candidates, costs: np.ndarray, budget: int, settings: DecaySettings
) -> np.ndarray:
    """Rows, best first, passing over those that cost nothing or more than is left of the budget."""
    if len(costs) > MAX_ITEMS:
        raise InputError(f"the pool is over the limit of {MAX_ITEMS:,} sentences. Select from it in parts.")
    values = candidates.idf**settings.idf_exponent * candidates.ngram_lengths**settings.ngram_length_exponent
    scores = _Scores(
        candidates.held.values,
        candidates.held.offsets,
        np.maximum(candidates.lengths, 1) ** -settings.sentence_length_exponent,
        values,
        np.zeros(len(values), np.int32),
        settings.decay_factor,
        settings.decay_exponent,
    )
    heap, taken = np.empty(len(costs), np.int64), np.empty(len(costs), np.int32)
    return taken[: _take_best(scores, costs, min(budget, int(costs.sum())), heap, taken)].copy()
