"""Feature decay for each sentence by itself, in a time that does not grow with the pool.

The index lists, for each n-gram, the shortest sentences that hold it. A sentence's instances are chosen
among those listed for its n-grams, by their exact scores. Only sentences that share nothing but common
n-grams with it can be missed, and none in a pool of up to `rows_per_ngram` sentences.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.jit import kernel
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.core.text import Text
from smtflow.select.decay import Candidates, inverse_frequency, take_by_decay
from smtflow.select.ngrams import distinct_ngrams, held_ngrams, sentence_counts
from smtflow.settings.select import DecaySettings

ROWS_PER_NGRAM = 200


@kernel
def _fill_lists(
    held: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    free: np.ndarray,
    ends: np.ndarray,
    lists: np.ndarray,
) -> None:
    for row in rows:
        for position in range(offsets[row], offsets[row + 1]):
            ngram = held[position]
            if free[ngram] < ends[ngram]:
                lists[free[ngram]] = row
                free[ngram] += 1


@dataclass(frozen=True, eq=False)
class SelectionIndex:
    pool: Text
    settings: DecaySettings
    ngrams: SequenceSet
    counts: np.ndarray
    """int32: for each n-gram, the number of sentences that hold it."""
    rows: Ragged
    """int32: for each n-gram, the shortest of those sentences."""

    @classmethod
    def build(
        cls,
        pool: Text,
        settings: DecaySettings = DecaySettings(),
        rows_per_ngram: int = ROWS_PER_NGRAM,
        threads: int | None = None,
    ) -> Self:
        ngrams = distinct_ngrams(pool.sentences, settings.order)
        held = held_ngrams(ngrams, pool.sentences, settings.order, threads)
        counts = sentence_counts(held, len(ngrams)).astype(np.int32)
        offsets = offsets_of(np.minimum(counts, rows_per_ngram))
        lists = np.empty(offsets[-1], np.int32)
        shortest_first = np.argsort(pool.sentences.lengths, kind="stable")
        _fill_lists(held.values, held.offsets, shortest_first, offsets[:-1].copy(), offsets[1:], lists)
        return cls(pool, settings, ngrams, counts, Ragged(lists, offsets))


def _instances(index: SelectionIndex, sentence: Ragged, count: int, left_out: int) -> np.ndarray:
    settings, pool = index.settings, index.pool.sentences
    features = distinct_ngrams(sentence, settings.order)
    spans = features.rows
    numbers = index.ngrams.find(spans.values, spans.offsets[:-1], spans.offsets[1:])
    is_known = numbers != ABSENT
    counts = np.zeros(len(features), np.int32)
    counts[is_known] = index.counts[numbers[is_known]]

    listed = np.sort(index.rows.take(numbers[is_known]).values)
    rows = listed[(np.diff(listed, prepend=-1) > 0) & (listed != left_out)]
    sentences = pool.take(rows)
    candidates = Candidates(
        held_ngrams(features, sentences, settings.order, threads=1),
        sentences.lengths,
        spans.lengths,
        inverse_frequency(counts, len(pool.values)),
    )
    return rows[take_by_decay(candidates, np.ones(len(rows), np.int64), count, settings)]


def select_for_each(
    index: SelectionIndex,
    text: Text,
    count: int,
    left_out: np.ndarray | None = None,
    threads: int | None = None,
) -> Ragged:
    """For each sentence, its `count` best rows of the pool, best first; fewer if fewer share a word with it.

    `left_out` gives each sentence one row that it may not have, such as itself if it is from the pool.
    """
    if left_out is not None and len(left_out) != len(text):
        raise InputError(f"{len(left_out)} rows are left out for {len(text)} sentences. Give one for each.")
    sentences = text.in_vocab(index.pool.vocab)

    def instances(row: int) -> np.ndarray:
        barred = ABSENT if left_out is None else left_out[row]
        return _instances(index, sentences.slice(row, row + 1), count, barred)

    chosen = list(with_progress(map_threads(instances, range(len(text)), threads), len(text), "selecting"))
    return Ragged(
        np.concatenate([np.empty(0, np.int32), *chosen]), offsets_of([len(rows) for rows in chosen])
    )
