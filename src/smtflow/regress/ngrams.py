"""The feature map φ: how often a sentence has each n-gram, its two edges counting as a word."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import SequenceSet
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab

EDGE = -2
"""The word before and after each sentence. It is no word's id, nor `ABSENT`."""


class Spans(NamedTuple):
    """Every n-gram of some sentences, as `words[start:end]`. The edge alone comes once in each sentence."""

    words: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    offsets: np.ndarray
    """Sentence `s` has the spans from `offsets[s]` to `offsets[s + 1]`."""


def ngram_spans(sentences: Ragged, order: int) -> Spans:
    sizes = sentences.lengths + 2
    bounds = offsets_of(sizes)
    words = np.full(bounds[-1], EDGE, np.int32)
    words[span_positions(bounds[:-1] + 1, sentences.lengths)] = sentences.values
    counts = np.maximum(sizes[:, None] - np.maximum(np.arange(order), 1), 0)
    starts = span_positions(np.repeat(bounds[:-1], order), counts.ravel())
    ends = starts + np.repeat(np.tile(np.arange(1, order + 1), len(sizes)), counts.ravel())
    return Spans(words, starts, ends, offsets_of(counts.sum(axis=1)))


def places_in(rising: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Where each id is in `rising`, or `len(rising)` if it is not there."""
    places = np.searchsorted(rising, ids)
    return np.where(np.append(rising, 0)[places] == ids, places, len(rising))


@dataclass(frozen=True, eq=False)
class Features:
    """A text as n-grams."""

    vocab: Vocab
    ngrams: SequenceSet
    """Of int32 ids into `vocab`, and `EDGE`."""
    sentences: Ragged
    """The id of each n-gram of each sentence, in the order of `ngram_spans`."""

    @classmethod
    def from_text(cls, text: Text, order: int) -> Self:
        spans = ngram_spans(text.sentences, order)
        ngrams, ids = SequenceSet.from_spans(spans.words, spans.starts, spans.ends)
        return cls(text.vocab, ngrams, Ragged(ids, spans.offsets))

    def find(self, text: Text, order: int) -> Ragged:
        """As `sentences`, but of another text, with `ABSENT` for the n-grams that are not here."""
        spans = ngram_spans(text.in_vocab(self.vocab), order)
        return Ragged(self.ngrams.find(spans.words, spans.starts, spans.ends), spans.offsets)

    def is_inside(self, ids: np.ndarray) -> np.ndarray:
        """Whether each of these n-grams is all words, with no edge."""
        rows = self.ngrams.rows
        return (rows.values[rows.offsets[ids]] != EDGE) & (rows.values[rows.offsets[ids + 1] - 1] != EDGE)
