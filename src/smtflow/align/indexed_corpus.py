"""The corpus inverted by word, so that a pass can visit all the occurrences of one word together."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from smtflow.align.grid import Cells
from smtflow.align.hmm.words import Words
from smtflow.align.word_forms import word_forms
from smtflow.core.errors import InputError
from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import map_threads
from smtflow.core.prefetch import prefetch
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.settings.align import AlignSettings

MAX_SENTENCE_TOKENS = 5_000
"""A pair costs the product of its lengths, in time and in memory."""


class Occurrences(NamedTuple):
    """What a kernel reads in one direction. Word `w` has the occurrences `starts[w]:starts[w + 1]`."""

    starts: np.ndarray
    sentences: np.ndarray
    positions: np.ndarray
    offsets: np.ndarray
    """Of the generated side's sentences."""
    given_offsets: np.ndarray
    given_words: np.ndarray


@inner
def given_span(text: Occurrences, occurrence: int) -> tuple[int, int]:
    """Where the given sentence starts and ends. These lie far apart, so later ones are sent for early."""
    if occurrence + 16 < len(text.sentences):
        prefetch(text.offsets, text.sentences[np.uint64(occurrence + 16)])
        prefetch(text.given_offsets, text.sentences[np.uint64(occurrence + 16)])
        start = text.given_offsets[np.uint32(text.sentences[np.uint64(occurrence + 8)])]
        for cache_line in range(3):
            prefetch(text.given_words, start + 16 * cache_line)
    sentence = np.uint64(text.sentences[np.uint64(occurrence)])
    return text.given_offsets[sentence], text.given_offsets[sentence + np.uint64(1)]


@inner
def list_given(text: Occurrences, word: int, last_seen: np.ndarray, found: np.ndarray, size: int) -> int:
    """Add the distinct given words of `word` to `found[:size]`, which needs one spare place.

    Returns the new size. `last_seen` is over the given words, and starts as zeros.
    """
    for occurrence in range(text.starts[word], text.starts[word + 1]):
        start, end = given_span(text, occurrence)
        for token in range(start, end):
            given = np.uint32(text.given_words[np.uint64(token)])
            # Always write, and keep it only if new: a branch here would often be mispredicted.
            found[np.uint64(size)] = given
            size += last_seen[given] != word + 1
            last_seen[given] = word + 1
    return size


@inner
def prefetch_row(text: Occurrences, occurrence: int, cells: Cells) -> None:
    """Send for the cells that a later occurrence will fill."""
    if occurrence + 6 < len(text.sentences):
        sentence = text.sentences[occurrence + 6]
        width = text.given_offsets[sentence + 1] - text.given_offsets[sentence]
        row = cells.starts[sentence] + text.positions[occurrence + 6] * width
        for cache_line in range(4):
            prefetch(cells.values, row + min(16 * cache_line, width - 1))


@dataclass(frozen=True, eq=False)
class IndexedSide:
    text: Text
    word_sentences: Ragged
    """For each word, the sentence of each occurrence. Pairs with an empty side are left out."""
    positions: np.ndarray
    """int16, beside `word_sentences.values`."""
    words: Words | None
    """The same text as the HMM sees it, if that is to be trained."""

    def given(self, other: "IndexedSide") -> Occurrences:
        index, own, given = self.word_sentences, self.text.sentences, other.text.sentences
        return Occurrences(
            index.offsets, index.values, self.positions, own.offsets, given.offsets, given.values
        )


@kernel
def _invert(
    words: np.ndarray,
    offsets: np.ndarray,
    usable: np.ndarray,
    cursors: np.ndarray,
    sentences: np.ndarray,
    positions: np.ndarray,
) -> None:
    """Count each word in `cursors`. Where there is room for occurrences, also list them at the cursors."""
    for sentence in usable:
        for token in range(offsets[sentence], offsets[sentence + 1]):
            word = np.uint32(words[np.uint64(token)])
            place = np.uint64(cursors[word])
            cursors[word] += 1
            if len(sentences):
                sentences[place] = sentence
            if len(positions):
                positions[place] = token - offsets[sentence]


def invert(rows: Ragged, words: int, usable: np.ndarray, with_positions: bool) -> tuple[Ragged, np.ndarray]:
    """For each word, the `usable` rows that hold it, and beside them its positions if they are wanted."""
    text, counts = (rows.values, rows.offsets, usable), np.zeros(words, np.int64)
    _invert(*text, counts, np.empty(0, np.int32), np.empty(0, np.int16))
    starts = offsets_of(counts)
    places, positions = np.empty(starts[-1], np.int32), np.empty(starts[-1] * with_positions, np.int16)
    _invert(*text, starts.copy(), places, positions)
    return Ragged(places, starts), positions


def _index(sentences: Ragged, words: int, other: Ragged) -> tuple[Ragged, np.ndarray]:
    return invert(sentences, words, np.flatnonzero(other.lengths), with_positions=True)


def occurrences(sentences: Ragged, words: int, given: Ragged) -> Occurrences:
    """Of `sentences`, whose ids are below `words`."""
    index, positions = _index(sentences, words, given)
    return Occurrences(index.offsets, index.values, positions, sentences.offsets, given.offsets, given.values)


def _index_side(text: Text, other: Text, settings: AlignSettings) -> IndexedSide:
    vocab, forms = Vocab.build(word_forms(text.vocab.words, settings))
    sentences = Ragged(forms.values[text.sentences.values], text.sentences.offsets)
    words = Words.of(text, settings) if "hmm" in settings.models else None
    return IndexedSide(Text(vocab, sentences), *_index(sentences, len(vocab), other.sentences), words)


def check_lengths(text: Text, name: str | Path) -> None:
    lengths = text.sentences.lengths
    if lengths.max(initial=0) > MAX_SENTENCE_TOKENS:
        line = int(np.argmax(lengths > MAX_SENTENCE_TOKENS))
        problem = f"{lengths[line]:,} tokens are over the limit of {MAX_SENTENCE_TOKENS:,}."
        raise InputError(f"{problem} Split the line into sentences.", name, line + 1)


@dataclass(frozen=True, eq=False)
class IndexedCorpus:
    source: IndexedSide
    target: IndexedSide

    @classmethod
    def build(cls, bitext: Bitext, settings: AlignSettings, threads: int | None = None) -> Self:
        check_lengths(bitext.source, "source")
        check_lengths(bitext.target, "target")
        views = (bitext, bitext.swapped())
        return cls(*map_threads(lambda view: _index_side(view.source, view.target, settings), views, threads))

    @property
    def forward(self) -> Occurrences:
        return self.target.given(self.source)

    @property
    def reverse(self) -> Occurrences:
        return self.source.given(self.target)
