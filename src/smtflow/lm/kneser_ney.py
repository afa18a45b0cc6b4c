"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as Heafield and others (2013) estimate it.

    p(w | c) = (a(c w) - D(a(c w))) / sum_x a(c x) + b(c) p(w | c less its first word)
    b(c)     = sum_x D(a(c x)) / sum_x a(c x)
    D(k)     = k - (k + 1) Y t[k + 1] / t[k] for k up to 3, with Y = t[1] / (t[1] + 2 t[2])

The adjusted count `a` is the number of distinct words seen before an n-gram, or its plain count at
the highest order and at the start of a sentence. t[k] n-grams of the order have adjusted count k.
Below the unigrams lies the uniform distribution over the words, the unknown word and the sentence end.
"""

import logging

import numpy as np

from smtflow.core.jit import lean_kernel
from smtflow.core.parallel import with_progress
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.lm.builder import ModelBuilder, Ngrams
from smtflow.lm.counting import Counts, count_ngrams, gather
from smtflow.lm.model import BEGIN, LOG_ZERO, NgramModel
from smtflow.settings.lm import LanguageModelSettings

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
_log = logging.getLogger(__name__)


@lean_kernel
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


def _adjust_counts(ngrams: Counts, longer: Counts) -> None:
    preceding = np.bincount(longer.suffixes, minlength=len(ngrams.counts))
    # Only an n-gram that starts a sentence has no word before it.
    np.copyto(ngrams.counts, preceding, where=preceding > 0, casting="same_kind")


def _discounts(counts: np.ndarray) -> np.ndarray | None:
    """D(0) to D(3), or None if the counts give no valid ones."""
    tally = np.array([np.count_nonzero(counts == count) for count in range(1, 5)])
    if not tally[:3].all():
        return None
    count = np.arange(1, 4)
    discounts = count - (count + 1) * tally[0] / (tally[0] + 2 * tally[1]) * tally[1:] / tally[:3]
    return np.concatenate(([0], discounts)) if (discounts > 0).all() else None


def _discounts_of_each_order(orders: list[Counts]) -> list[np.ndarray]:
    estimates = [_discounts(ngrams.counts) for ngrams in orders]
    if failed := [str(order) for order, discounts in enumerate(estimates, 1) if discounts is None]:
        _log.warning(
            "the text is too small or too repetitive to estimate Kneser-Ney discounts of order %s; "
            "using 0.5, 1 and 1.5 there",
            ", ".join(failed),
        )
    return [_FALLBACK_DISCOUNTS if discounts is None else discounts for discounts in estimates]


def _without_unused_words(text: Text) -> Text:
    """A slice of a text keeps the whole vocabulary, which would thin out the uniform distribution."""
    used = np.zeros(len(text.vocab), bool)
    used[text.sentences.values] = True
    if used.all():
        return text
    new_ids = np.cumsum(used, dtype=np.int32) - 1
    sentences = Ragged(new_ids[text.sentences.values], text.sentences.offsets)
    return Text(text.vocab.subset(np.flatnonzero(used)), sentences)


def train_lm(text: Text, settings: LanguageModelSettings, threads: int | None = None) -> NgramModel:
    """Estimate an unpruned model of `text`."""
    text = _without_unused_words(text)
    counted = count_ngrams(text.sentences, len(text.vocab), settings.order, threads)
    orders = list(with_progress(counted, settings.order, "counting n-grams"))
    for order in range(1, settings.order):
        _adjust_counts(orders[order - 1], orders[order])
    begin_word = len(text.vocab) + BEGIN
    orders[0].counts[begin_word] = 0
    discounts = _discounts_of_each_order(orders)

    builder = ModelBuilder(text.vocab, [len(ngrams.words) for ngrams in orders])
    probabilities = np.full(len(orders[0].words), 1 / (len(orders[0].words) - 1), np.float32)
    _interpolate(orders[0], discounts[0], probabilities, np.ones(1, np.float32))
    for order in with_progress(range(1, settings.order + 1), settings.order, "estimating probabilities"):
        # Each order is dropped once it is in the table, which keeps the peak of memory down.
        ngrams = orders.pop(0)
        log_probabilities, backoffs = np.log(probabilities), np.ones_like(probabilities)
        if order == 1:
            log_probabilities[begin_word] = LOG_ZERO
        if orders:
            probabilities = gather(probabilities, orders[0].suffixes, threads)
            _interpolate(orders[0], discounts[order], probabilities, backoffs)
        builder.add(
            Ngrams(ngrams.contexts, ngrams.words, log_probabilities, np.log(backoffs, out=backoffs)),
            suffix_states=gather(builder.next_states, ngrams.suffixes, threads),
            extended=orders[0].contexts if orders else np.empty(0, np.int32),
        )
    return builder.model()
