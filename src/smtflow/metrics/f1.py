"""F1 over target n-grams (Biçici and Yuret 2011): additive statistics and a function of their sum.

    F1 = 100 · 2 matches / (the hypothesis's n-grams + the reference's),    with all orders pooled

A row of statistics is: the hypothesis's n-grams, the reference's, and their matches. A translation's
matches are clipped counts. A prediction or a phrase table offers a set of n-grams, which is held against
the reference's set. Of several references, the one that scores the sentence best counts.
"""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple, Self

import numpy as np

from smtflow.metrics.bleu import Bleu
from smtflow.metrics.ngrams import reference_matches
from smtflow.metrics.references import References, check_references, measure_lists
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.f1 import F1Settings

HYPOTHESIS, REFERENCE, MATCHES = range(3)


def f1_of_sums(sums: np.ndarray) -> np.ndarray:
    """[..., 3] to [...], from 0 to 100."""
    return 200 * sums[..., MATCHES] / np.maximum(sums[..., HYPOTHESIS] + sums[..., REFERENCE], 1)


class F1Scores(NamedTuple):
    """Each from 0 to 100."""

    f1: float
    precision: float
    recall: float

    @classmethod
    def of(cls, statistics: np.ndarray) -> Self:
        """From a row of statistics for each sentence."""
        sums = statistics.sum(axis=0)
        precision, recall = 100 * sums[MATCHES] / np.maximum(sums[[HYPOTHESIS, REFERENCE]], 1)
        return cls(float(f1_of_sums(sums)), float(precision), float(recall))


def _of_best_reference(statistics: np.ndarray) -> np.ndarray:
    """[references, rows, 3] to [rows, 3]."""
    return statistics[f1_of_sums(statistics).argmax(axis=0), np.arange(statistics.shape[1])].astype(np.int32)


class NgramF1:
    """Of translations, over BLEU's tokens. `language` is that of the translations."""

    def __init__(
        self,
        settings: F1Settings = F1Settings(),
        evaluate: EvaluateSettings = EvaluateSettings(),
        language: str | None = None,
    ) -> None:
        self._order, self._tokenize = settings.order, Bleu(evaluate, language).tokenize

    def __call__(self, lines: Sequence[str], references: References, threads: int | None = None) -> F1Scores:
        return F1Scores.of(self.statistics(lines, np.arange(len(lines) + 1), references, threads))

    def statistics(
        self, rendered: Sequence[str], offsets: np.ndarray, references: References, threads: int | None = None
    ) -> np.ndarray:
        """int32 [candidates, 3]. Sentence `s` has the candidates `rendered[offsets[s]:offsets[s + 1]]`."""
        return measure_lists(self._list_statistics, rendered, offsets, references, threads)

    def _list_statistics(self, lines: list[str], sizes: np.ndarray, references: int) -> np.ndarray:
        own, other, matches = reference_matches(self._tokenize(lines), sizes, references, self._order)
        return _of_best_reference(np.stack((own, other, matches), axis=-1).sum(axis=2))


def ngram_set(line: str, order: int) -> set[str]:
    """The distinct n-grams of tokenised text, each as its words with a space between."""
    words = line.split()
    return {
        " ".join(words[start : start + n]) for n in range(1, order + 1) for start in range(len(words) - n + 1)
    }


def offer_statistics(offers: Iterable[Set[str]], references: References, order: int) -> np.ndarray:
    """int32 [sentences, 3], for each sentence's n-grams of up to `order` words. References are tokenised."""
    check_references(references, len(references[0]) if len(references) else 0)
    rows = [
        [
            (len(offer), len(wanted), len(offer & wanted))
            for wanted in (ngram_set(line, order) for line in lines)
        ]
        for offer, *lines in zip(offers, *references, strict=True)
    ]
    return _of_best_reference(np.array(rows).swapaxes(0, 1))
