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

from smtflow.core.discounts import FALLBACK_DISCOUNTS, kneser_ney_discounts
from smtflow.core.jit import lean_kernel
from smtflow.core.parallel import with_progress
from smtflow.core.text import Text
from smtflow.lm.builder import ModelBuilder, Ngrams
from smtflow.lm.counting import Counts, count_ngrams, gather
from smtflow.lm.model import BEGIN, LOG_ZERO, NgramModel
from smtflow.settings.lm import LanguageModelSettings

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


def _discounts_of_each_order(orders: list[Counts], warn: bool) -> list[np.ndarray]:
    estimates = [kneser_ney_discounts(ngrams.counts) for ngrams in orders]
    failed = [str(order) for order, discounts in enumerate(estimates, 1) if discounts is None]
    if failed and warn:
        _log.warning(
            "the text is too small or too repetitive to estimate Kneser-Ney discounts of order %s; "
            "using 0.5, 1 and 1.5 there",
            ", ".join(failed),
        )
    return [FALLBACK_DISCOUNTS if discounts is None else discounts for discounts in estimates]


def train_lm(
    text: Text, settings: LanguageModelSettings, threads: int | None = None, *, warn: bool = True
) -> NgramModel:
    """Estimate an unpruned model of `text`. `warn` says when the discounts have to fall back."""
    # A slice of a text keeps the whole vocabulary, which would thin out the uniform distribution.
    text = text.compact()
    counted = count_ngrams(text.sentences, len(text.vocab), settings.order, threads)
    orders = list(with_progress(counted, settings.order, "counting n-grams"))
    for order in range(1, settings.order):
        _adjust_counts(orders[order - 1], orders[order])
    begin_word = len(text.vocab) + BEGIN
    orders[0].counts[begin_word] = 0
    discounts = _discounts_of_each_order(orders, warn)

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
