"""Counts the n-grams of a text with no sorting and no hashing.

The positions where each n-gram starts are kept together. Splitting every such group by the next word
gives the groups of the order above, so each order takes time linear in the text, and n-grams that
share a context come out side by side.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.jit import lean_kernel
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged
from smtflow.lm.model import BEGIN, END, MARKERS

_MAX_TOKENS = 2**31 - 1
_CHUNK = 1 << 18


class Counts(NamedTuple):
    """The distinct n-grams of one order, as int32 arrays. Unigrams come in the order of their ids."""

    contexts: np.ndarray
    """Where all words but the last stand in the order below, ascending; 0 for a unigram."""
    suffixes: np.ndarray
    """The same for all words but the first."""
    words: np.ndarray
    """The last word."""
    counts: np.ndarray


def gather(values: np.ndarray, indices: np.ndarray, threads: int | None) -> np.ndarray:
    """`values[indices]` on threads, without an int64 copy of all the indices."""
    taken = np.empty(len(indices), values.dtype)
    parts = (slice(*bounds) for bounds in chunks(len(indices), _CHUNK))
    list(map_threads(lambda part: values.take(indices[part], out=taken[part], mode="clip"), parts, threads))
    return taken


@lean_kernel
def _split_groups(
    shorter: Counts,
    end_word: int,
    positions: np.ndarray,
    next_words: np.ndarray,
    latest: np.ndarray,
    longer: Counts,
    new_positions: np.ndarray,
) -> tuple[int, int]:
    """Fill `longer`, with a position of each n-gram in place of its suffix. Returns n-grams and positions.

    `latest` holds the last n-gram made for each word, and starts as -1.
    """
    size = filled = end = 0
    cursors = longer.suffixes
    for context in range(len(shorter.counts)):
        start, end, first = end, end + shorter.counts[context], size
        if shorter.words[context] == end_word:
            continue
        for index in range(start, end):
            word = next_words[index]
            if latest[word] < first:
                latest[word] = size
                longer.contexts[size], longer.words[size], longer.counts[size] = context, word, 0
                size += 1
            longer.counts[latest[word]] += 1
        for ngram in range(first, size):
            filled += longer.counts[ngram]
            cursors[ngram] = filled
        for index in range(end - 1, start - 1, -1):
            ngram = latest[next_words[index]]
            cursors[ngram] -= 1
            new_positions[cursors[ngram]] = positions[index]
        for ngram in range(first, size):
            cursors[ngram] = new_positions[cursors[ngram]]
    return size, filled


@lean_kernel
def _label_positions(counts: np.ndarray, positions: np.ndarray, ngram_at: np.ndarray) -> None:
    end = 0
    for ngram in range(len(counts)):
        start, end = end, end + counts[ngram]
        for index in range(start, end):
            ngram_at[positions[index]] = ngram


def _with_markers(sentences: Ragged, vocab_size: int) -> np.ndarray:
    if len(sentences.values) + 2 * len(sentences) > _MAX_TOKENS:
        raise InputError(f"the text is over the limit of {_MAX_TOKENS:,} tokens. Train on a part of it.")
    places = np.repeat(sentences.offsets, 2)[1:-1]
    markers = np.tile([vocab_size + BEGIN, vocab_size + END], len(sentences))
    return np.insert(sentences.values, places, markers)


def count_ngrams(sentences: Ragged, vocab_size: int, order: int, threads: int | None) -> Iterator[Counts]:
    """The n-grams of each order from 1 to `order`, with one marker at each end of each sentence."""
    tokens = _with_markers(sentences, vocab_size)
    words = np.arange(vocab_size + len(MARKERS), dtype=np.int32)
    positions, ngram_at = np.arange(len(tokens), dtype=np.int32), np.zeros_like(tokens)
    counts = np.bincount(tokens, minlength=len(words)).astype(np.int32)
    ngrams = Counts(np.zeros_like(words), np.zeros_like(words), words, counts)
    # Sorting word and position as one number is several times as fast as `argsort`.
    positions = np.sort(tokens.astype(np.int64) << 32 | positions).astype(np.int32)
    yield ngrams
    for length in range(1, order):
        _label_positions(ngrams.counts, positions, ngram_at)
        # Clipping in `gather` touches only the groups that end a sentence, and those are not split.
        next_words = gather(tokens[min(length, len(tokens) - 1) :], positions, threads)
        # Pages that are never written take no memory.
        longer = Counts(*(np.empty_like(positions) for _ in Counts._fields))
        new_positions = np.empty_like(positions)
        size, filled = _split_groups(
            ngrams, vocab_size + END, positions, next_words, np.full_like(words, -1), longer, new_positions
        )
        suffixes = gather(ngram_at[1:], longer.suffixes[:size], threads)
        ngrams = Counts(longer.contexts[:size], suffixes, longer.words[:size], longer.counts[:size])
        positions = new_positions[:filled]
        yield ngrams
