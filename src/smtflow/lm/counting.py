"""Counts the n-grams of a text in parts, each for a range of the last word but one.

An n-gram shares that word with its suffix, with the others of its context and with those that extend it to
the left. So a part holds all that adjusting its counts and interpolating them needs, down to the bigrams.

    windows   int32 [tokens, order]   each token after those before it, whatever sentence they are in

A part's windows are sorted by their contexts read backwards, which groups the contexts of every length.
"""

import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.scratch import Scratch
from smtflow.lm.bins import Pile, bin_count, collect, deal
from smtflow.lm.model import BEGIN, END, MARKERS

_CHUNK_TOKENS = 1 << 20
_ENDED = -1


class Counts(NamedTuple):
    """A part's distinct n-grams of one order, as int32 arrays."""

    contexts: np.ndarray
    """The rank of all words but the last, read backwards, among the part's contexts; ascending."""
    suffixes: np.ndarray
    """Where all words but the first stand in the part's order below; 0 for a bigram."""
    words: np.ndarray
    """The last word."""
    counts: np.ndarray
    """Adjusted, as in `smtflow.lm.kneser_ney`."""


class _Windows(NamedTuple):
    """Sorted windows, and what the orders counted so far have found for each."""

    words: np.ndarray
    is_first: np.ndarray
    """Whether its context differs from that of the window before."""
    ngrams: np.ndarray
    """Its n-gram, or `_ENDED` once that has reached the start of the sentence."""
    begin_word: int


def count_words(sentences: Ragged, vocab_size: int, threads: int | None) -> np.ndarray:
    """How often each word of the vocabulary occurs."""

    def count(bounds: tuple[int, int]) -> np.ndarray:
        return np.bincount(sentences.values[slice(*bounds)], minlength=vocab_size)

    parts = chunks(len(sentences.values), max(_CHUNK_TOKENS, vocab_size))
    return sum(map_threads(count, parts, threads), np.zeros(vocab_size, np.int64))


def _sorted_by_context(windows: np.ndarray, words: int) -> np.ndarray:
    """A radix sort. A digit is as many words as fit in a number beside the row, which keeps it stable."""
    word_bits, row_bits, length = words.bit_length(), len(windows).bit_length(), windows.shape[1] - 1
    for start, end in chunks(length, (63 - row_bits) // word_bits):
        keys = np.arange(len(windows))
        for column in range(start, end):
            keys |= np.left_shift(windows[:, column], row_bits + (column - start) * word_bits, dtype=np.int64)
        keys.sort()
        keys &= (1 << row_bits) - 1
        windows = windows.take(keys, axis=0)
    return windows


@kernel
def _count_order(
    windows: _Windows, column: int, latest: np.ndarray, shorter_counts: np.ndarray, ngrams: Counts
) -> int:
    """Fill in the n-grams that start at `column`, and adjust the counts of their suffixes. Returns how many.

    `latest` holds the last n-gram made for each word. It is checked when read, so it needs no clearing.
    """
    size = first = 0
    context = previous = -1
    for row in range(len(windows.words)):
        if windows.ngrams[row] == _ENDED:
            continue
        start, word = windows.words[row, column], windows.words[row, -1]
        is_first = windows.is_first[row] | (start != previous)
        windows.is_first[row], previous = is_first, start
        context += is_first
        first = size if is_first else first
        ngram = latest[word]
        if not (first <= ngram < size and ngrams.words[ngram] == word):
            ngram = latest[word] = size
            ngrams.contexts[size], ngrams.suffixes[size] = context, windows.ngrams[row]
            ngrams.words[size], ngrams.counts[size] = word, 0
            shorter_counts[windows.ngrams[row]] += 1
            size += 1
        is_longest = (column == 0) | (start == windows.begin_word)
        ngrams.counts[ngram] += is_longest
        windows.ngrams[row] = _ENDED if is_longest else ngram
    return size


def _count_part(piles: list[Pile], vocab_size: int, order: int, number: int) -> list[Counts]:
    latest = np.empty(vocab_size + len(MARKERS), np.int32)
    words = _sorted_by_context(collect(piles, number).view(np.int32).reshape(-1, order), len(latest))
    windows = _Windows(words, np.zeros(len(words), bool), np.zeros(len(words), np.int32), vocab_size + BEGIN)
    orders, shorter_counts = [], np.zeros(1, np.int32)
    room = np.empty((len(Counts._fields), len(words)), np.int32)
    for column in reversed(range(order - 1)):
        size = _count_order(windows, column, latest, shorter_counts, Counts(*room))
        orders.append(Counts(*room[:, :size].copy()))
        shorter_counts = orders[-1].counts
    return orders


def count_ngrams(
    sentences: Ragged, word_counts: np.ndarray, order: int, scratch: Scratch, threads: int | None
) -> Iterator[list[Counts]]:
    """For each part, orders 2 to `order`, with a marker at each end of each sentence. Closes `scratch`.

    The model's words are those with a count, numbered in order.
    """
    ids, used = (np.cumsum(word_counts > 0) - 1).astype(np.int32), word_counts[word_counts > 0]
    begin, end, tokens = len(used) + BEGIN, len(used) + END, len(sentences.values) + len(sentences)
    count = bin_count(tokens)
    # Parts are of about equal size. Nothing follows the end of a sentence, so that gets no bin.
    bins = np.full(len(used) + len(MARKERS), count, np.uint8)
    bins[:end] = offsets_of(np.append(used, 0)) * count // (tokens + 1)

    def deal_windows(bounds: tuple[int, int]) -> Pile:
        part = sentences.slice(*bounds)
        places, markers = np.repeat(part.offsets, 2)[1:-1], np.tile([begin, end], len(part))
        words = np.pad(np.insert(ids.take(part.values), places, markers), (order - 2, 0))
        windows = np.ndarray(
            len(words) - order + 1, f"V{order * words.itemsize}", words, strides=words.strides
        )
        return deal(windows, bins.take(words[order - 2 : -1]), count, scratch)

    with closing(scratch):
        spans = chunks(len(sentences), len(sentences) // count + 1) if order > 1 else []
        piles = list(with_progress(map_threads(deal_windows, spans, threads), len(spans), "reading n-grams"))
        sizes = np.diff(sum((np.array(pile.offsets) for pile in piles), np.zeros(count + 1, np.int64)))
        filled = np.flatnonzero(sizes).tolist()
        parts = map_threads(partial(_count_part, piles, len(used), order), filled, threads)
        yield from with_progress(parts, len(filled), "counting n-grams")


def count_bigrams(sentences: Ragged, vocab_size: int, threads: int | None) -> list[np.ndarray]:
    """The first words, second words and counts, as int32. The word `vocab_size` stands between sentences."""
    word_counts = count_words(sentences, vocab_size, threads)
    in_memory = Scratch(sys.maxsize, None)
    parts = [bigrams for (bigrams,) in count_ngrams(sentences, word_counts, 2, in_memory, threads)]
    words = np.append(np.flatnonzero(word_counts), [vocab_size] * len(MARKERS)).astype(np.int32)
    columns, start = [np.empty((3, 0), np.int32)], 0
    for bigrams in parts:
        columns.append(np.array([words[start:][bigrams.contexts], words[bigrams.words], bigrams.counts]))
        start += bigrams.contexts[-1] + 1
    return list(np.concatenate(columns, axis=1))
