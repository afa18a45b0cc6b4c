"""Smoothed phrase translation probabilities (Foster, Kuhn and Johnson 2006).

    p(e|f) = (c(f, e) - D(c(f, e)) + B(f) * b(e)) / c(f)

D is the discount of a count. Good-Turing drops what it takes, so b = 0. Kneser-Ney hands back B(f), all
that it took from f, in proportion to b(e), the share of distinct pairs that hold e.
Below, n(c) is the number of pairs that were seen c times.
"""

import logging
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.discounts import FALLBACK_DISCOUNTS, kneser_ney_discounts
from smtflow.settings.phrases import Smoothing

TOTAL, PARTNERS, DISCOUNTED = range(3)

_GOOD_TURING_COUNTS = 8
_TALLIED = _GOOD_TURING_COUNTS + 3
_GOOD_TURING_PRIOR = 0.1
_LEAST_SHARE_KEPT = 0.01
_log = logging.getLogger(__name__)


def tally_counts(counts: np.ndarray) -> np.ndarray:
    """n(0) to n(9), then the number of all other pairs. The tallies of batches add up."""
    return np.bincount(np.minimum(counts, _TALLIED - 1), minlength=_TALLIED)


def _good_turing(tally: np.ndarray) -> np.ndarray:
    """Moses's rule: c keeps the share (c + 1) n(c + 1) / (c n(c)), and no less than a lower count does."""
    pairs = tally[1:-1] + _GOOD_TURING_PRIOR
    count = np.arange(1, _GOOD_TURING_COUNTS + 1)
    shares = ((count + 1) * pairs[1:] / (count * pairs[:-1])).clip(_LEAST_SHARE_KEPT, 1)
    return np.concatenate(([0], count * (1 - np.maximum.accumulate(shares)), [0]))


def _kneser_ney(tally: np.ndarray) -> np.ndarray:
    counts = np.repeat(np.arange(_TALLIED, dtype=np.uint8), tally)
    if (discounts := kneser_ney_discounts(counts)) is not None:
        return discounts
    _log.warning("too few or too repetitive phrases to estimate Kneser-Ney discounts; using 0.5, 1 and 1.5")
    return FALLBACK_DISCOUNTS


class Smoother(NamedTuple):
    discounts: np.ndarray
    """D(0), D(1) and so on. The last holds for all higher counts."""
    back_off: float
    """What each pair that holds e adds to b(e)."""

    @classmethod
    def fit(cls, tally: np.ndarray, smoothing: Smoothing) -> Self:
        """`tally` is the `tally_counts` of all the distinct pairs."""
        if smoothing == "kneser-ney":
            return cls(_kneser_ney(tally), 1 / max(int(tally.sum()), 1))
        return cls(_good_turing(tally) if smoothing == "good-turing" else np.zeros(1), 0.0)

    def margins(self, phrase_ids: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """float32, a row for each pair: its phrase's count and, to back off, its number of pairs and B."""
        weights = (counts, None, self.discounts.take(counts, mode="clip")) if self.back_off else (counts,)
        sums = np.column_stack([np.bincount(phrase_ids, weight) for weight in weights])
        return sums.astype(np.float32).take(phrase_ids, axis=0)

    def log_probabilities(self, counts: np.ndarray, phrase: np.ndarray, given: np.ndarray) -> np.ndarray:
        """log p(phrase | given) for each pair, from its count and the margins of its two sides."""
        kept = counts - self.discounts.take(counts, mode="clip")
        if self.back_off:
            kept += given[:, DISCOUNTED] * phrase[:, PARTNERS] * self.back_off
        return np.log(np.minimum(kept / given[:, TOTAL], 1))
