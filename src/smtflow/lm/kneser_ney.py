"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as Heafield and others (2013) estimate it.

    p(w | c) = (a(c w) - D(a(c w))) / sum_x a(c x) + b(c) p(w | c less its first word)
    b(c)     = sum_x D(a(c x)) / sum_x a(c x)
    D(k)     = k - (k + 1) Y t[k + 1] / t[k] for k up to 3, with Y = t[1] / (t[1] + 2 t[2])

The adjusted count `a` is the number of distinct words seen before an n-gram, or its plain count at
the highest order and at the start of a sentence. t[k] n-grams of the order have adjusted count k.
Below the unigrams lies the uniform distribution over the words, the unknown word and the sentence end.

Training passes over the parts of `smtflow.lm.counting` twice: to count, and, with the discounts known, to
estimate. The states of one length are numbered in the order of their words read backwards. The parts list
contexts in that order too, so the k-th n-gram that ends in a word leads to the k-th state that ends in it,
as in the Burrows-Wheeler transform, and no part needs to look into another.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtflow.core.discounts import FALLBACK_DISCOUNTS, counts_of_counts, discounts_of_tally
from smtflow.core.errors import InputError
from smtflow.core.jit import kernel
from smtflow.core.model_files import load_model
from smtflow.core.model_parts import model_in_parts
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import offsets_of
from smtflow.core.scratch import Kept, Scratch, fetch
from smtflow.core.text import Text
from smtflow.lm.bins import Pile
from smtflow.lm.counting import Counts, count_ngrams, count_words
from smtflow.lm.model import BACKOFF, BEGIN, EMPTY_STATE, END, LOG_ZERO, MARKERS, TRANSITION, NgramModel
from smtflow.lm.table import TableLayout
from smtflow.settings.lm import LanguageModelSettings

_MAX_TOKENS = 2**31 - 1
_log = logging.getLogger(__name__)


class _Counted(NamedTuple):
    """One order of one part."""

    columns: list[Kept]
    """Those of `Counts`."""
    ranks: Kept
    """How many earlier n-grams of the order end in the same word."""
    first_context: int
    """How many contexts the order has in earlier parts."""


class _Census(NamedTuple):
    parts: list[list[_Counted]]
    endings: np.ndarray
    """int32 [order, words]: how many n-grams of each order end in each word."""
    tallies: np.ndarray
    """[order, 4]: t[1] to t[4]."""


class _Shared(NamedTuple):
    """What estimating a part needs to know of the whole."""

    discounts: list[np.ndarray]
    unigram_probabilities: np.ndarray
    state_offsets: np.ndarray
    first_states: np.ndarray
    """int32 [order - 1, words]: for each length from 1, the first state that ends in each word."""
    layout: TableLayout


class _Pieces(NamedTuple):
    """A model whose two large arrays come a piece at a time."""

    rest: NgramModel
    slots: int
    transitions: Iterator[np.ndarray]
    backoffs: Iterator[np.ndarray]


@kernel
def _rank(words: np.ndarray, seen: np.ndarray, ranks: np.ndarray) -> None:
    for ngram in range(len(words)):
        ranks[ngram] = seen[words[ngram]]
        seen[words[ngram]] += 1


@kernel
def _interpolate(
    ngrams: Counts, discounts: np.ndarray, probabilities: np.ndarray, backoffs: np.ndarray
) -> None:
    """Replace the probability of each n-gram's suffix by its own, and set the back-off of each context."""
    end = 0
    while end < len(probabilities):
        start, context = end, ngrams.contexts[end]
        total = freed = 0.0
        while end < len(probabilities) and ngrams.contexts[end] == context:
            total += ngrams.counts[end]
            freed += discounts[min(ngrams.counts[end], 3)]
            end += 1
        if total > 0:
            backoffs[context] = freed / total
            for ngram in range(start, end):
                kept = ngrams.counts[ngram] - discounts[min(ngrams.counts[ngram], 3)]
                probabilities[ngram] = (kept + freed * probabilities[ngram]) / total


def _take_census(parts: Iterable[list[Counts]], order: int, words: int, scratch: Scratch) -> _Census:
    """All but the unigrams."""
    census, contexts = _Census([], np.zeros((order, words), np.int32), np.zeros((order, 4), int)), [0] * order
    for part in parts:
        census.parts.append([])
        for length, ngrams in enumerate(part, 1):
            ranks = np.empty_like(ngrams.words)
            _rank(ngrams.words, census.endings[length], ranks)
            census.tallies[length] += counts_of_counts(ngrams.counts, 4)
            columns = list(map(scratch.keep, ngrams))
            census.parts[-1].append(_Counted(columns, scratch.keep(ranks), contexts[length]))
            contexts[length] += _context_count(ngrams)
    return census


def _context_count(ngrams: Counts) -> int:
    return int(ngrams.contexts[-1]) + 1 if len(ngrams.contexts) else 0


def _discounts_of_each_order(tallies: np.ndarray, warn: bool) -> list[np.ndarray]:
    estimates = list(map(discounts_of_tally, tallies))
    failed = [str(order) for order, discounts in enumerate(estimates, 1) if discounts is None]
    if failed and warn:
        _log.warning(
            "the text is too small or too repetitive to estimate Kneser-Ney discounts of order %s; "
            "using 0.5, 1 and 1.5 there",
            ", ".join(failed),
        )
    return [FALLBACK_DISCOUNTS if discounts is None else discounts for discounts in estimates]


def _estimate_unigrams(census: _Census, plain_counts: np.ndarray, warn: bool) -> tuple[np.ndarray, _Shared]:
    """`plain_counts` has the markers too. Completes the census."""
    order, size = census.endings.shape
    words, zeros, markers = np.arange(size, dtype=np.int32), np.zeros(size, np.int32), size - len(MARKERS)
    counts = census.endings[1] if order > 1 else np.where(words == markers + BEGIN, 0, plain_counts)
    census.endings[0], census.tallies[0] = plain_counts > 0, counts_of_counts(counts, 4)
    discounts = _discounts_of_each_order(census.tallies, warn)
    probabilities = np.full(size, 1 / (size - 1), np.float32)
    _interpolate(Counts(zeros, zeros, words, counts), discounts[0], probabilities, np.ones(1, np.float32))

    layout = TableLayout(int(census.endings[1:].sum()))
    # Every n-gram below the highest order is a state, unless it ends a sentence.
    states = census.endings[:-1] * (words != markers + END)
    state_offsets = offsets_of([1, *states.sum(axis=1)])
    first_states = (state_offsets[1:-1, None] + states.cumsum(axis=1) - states).astype(np.int32)
    unigrams = np.zeros(size, TRANSITION)
    unigrams["word"], unigrams["log_probability"] = words, np.log(probabilities)
    unigrams["log_probability"][markers + BEGIN] = LOG_ZERO
    unigrams["next_state"] = first_states[0] * states[0] if order > 1 else EMPTY_STATE
    return unigrams, _Shared(discounts, probabilities, state_offsets, first_states, layout)


def _estimate_part(
    shared: _Shared, unigrams: np.ndarray, scratch: Scratch, part: list[_Counted]
) -> tuple[Pile, list[Kept]]:
    """A part's transitions, and the back-offs of its states of each length."""
    rows, backoffs = np.empty(sum(counted.ranks.shape[0] for counted in part), TRANSITION), []
    shorter, probabilities, end = unigrams, shared.unigram_probabilities, 0
    for length, counted in enumerate(part, 1):
        ngrams = Counts(*map(fetch, counted.columns))
        suffixes = (ngrams.suffixes if length > 1 else ngrams.words).astype(np.intp)
        probabilities, weights = probabilities.take(suffixes), np.ones(_context_count(ngrams), np.float32)
        _interpolate(ngrams, shared.discounts[length], probabilities, weights)

        own, end = rows[end : end + len(suffixes)], end + len(suffixes)
        own["state"] = ngrams.contexts + int(shared.state_offsets[length] + counted.first_context)
        own["word"], own["log_probability"] = ngrams.words, np.log(probabilities)
        if length < len(part):
            next_states = shared.first_states[length].take(ngrams.words) + fetch(counted.ranks)
            next_states[ngrams.words == len(unigrams) - len(MARKERS) + END] = EMPTY_STATE
        else:
            next_states = shorter["next_state"][suffixes]
        own["next_state"] = next_states

        states = np.empty(len(weights), BACKOFF)
        states["log_weight"] = np.log(weights)
        states["suffix"][ngrams.contexts] = shorter["state"][suffixes]
        backoffs.append(scratch.keep(states))
        shorter = own
    return shared.layout.deal(rows, scratch), backoffs


def _joined(pieces: Iterator[np.ndarray], size: int, dtype: np.dtype) -> np.ndarray:
    """Unlike `np.concatenate`, this holds one piece at a time."""
    whole, end = np.empty(size * dtype.itemsize, np.uint8), 0
    for piece in pieces:
        whole[end : end + piece.nbytes] = piece.view(np.uint8)
        end += piece.nbytes
    return whole.view(dtype)


@contextmanager
def _estimate(
    text: Text, settings: LanguageModelSettings, threads: int | None, warn: bool, scratch_folder: Path | None
) -> Iterator[_Pieces]:
    if len(text.sentences.values) + len(text) > _MAX_TOKENS:
        raise InputError(f"the text is over the limit of {_MAX_TOKENS:,} tokens. Train on a part of it.")
    word_counts = count_words(text.sentences, len(text.vocab), threads)
    # A slice of a text keeps the whole vocabulary, which would thin out the uniform distribution.
    used = np.flatnonzero(word_counts)
    vocab = text.vocab if len(used) == len(text.vocab) else text.vocab.subset(used)
    plain_counts = np.append(word_counts[used], [0, len(text), len(text)]).astype(np.int32)
    # Half of the budget is for what waits, and each pass reads one scratch while it fills the next.
    new_scratch = partial(Scratch, settings.memory_mb * 2**20 // 4, scratch_folder, announce=False)
    with closing(new_scratch()) as for_rows:
        with closing(new_scratch()) as for_counts:
            parts = count_ngrams(text.sentences, word_counts, settings.order, new_scratch(), threads)
            census = _take_census(parts, settings.order, len(plain_counts), for_counts)
            unigrams, shared = _estimate_unigrams(census, plain_counts, warn)
            work = map_threads(partial(_estimate_part, shared, unigrams, for_rows), census.parts, threads)
            estimates = list(with_progress(work, len(census.parts), "estimating probabilities"))
            census.parts.clear()
        by_length = chain.from_iterable(zip(*(states for _, states in estimates), strict=True))
        yield _Pieces(
            NgramModel(vocab, unigrams, np.empty(0, TRANSITION), np.empty(0, BACKOFF), shared.state_offsets),
            shared.layout.slots,
            shared.layout.segments([pile for pile, _ in estimates], threads),
            chain([np.zeros(1, BACKOFF)], map(fetch, by_length)),
        )


def train_lm(
    text: Text,
    settings: LanguageModelSettings,
    threads: int | None = None,
    *,
    warn: bool = True,
    folder: str | Path | None = None,
) -> NgramModel:
    """Estimate an unpruned model of the words that `text` uses, in the order of their ids.

    `warn` says when the discounts have to fall back. With a `folder`, the model is stored there piece by
    piece and returned as a memory map, and what outgrows `settings.memory_mb` waits beside it instead of in
    the system's temporary folder.
    """
    if folder is None:
        with _estimate(text, settings, threads, warn, None) as pieces:
            transitions = _joined(pieces.transitions, pieces.slots, TRANSITION)
            backoffs = _joined(pieces.backoffs, pieces.rest.state_offsets[-1], BACKOFF)
        return replace(pieces.rest, transitions=transitions, backoffs=backoffs)
    with (
        model_in_parts(folder) as stored,
        _estimate(text, settings, threads, warn, Path(folder).parent) as pieces,
    ):
        for name in "transitions", "backoffs":
            for piece in getattr(pieces, name):
                stored.append(name, piece)
        stored.finish(pieces.rest)
    return load_model(NgramModel, folder)
