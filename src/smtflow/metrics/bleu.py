"""BLEU (Papineni et al. 2002) in bulk, equal to sacrebleu's: additive statistics and a function of their sum.

    BLEU = 100 · exp(min(0, 1 - reference length / length) + mean over n of log(matches_n / total_n))

A row of statistics is: length, closest reference length, four match counts, four n-gram totals.
"""

from collections.abc import Sequence

import numpy as np

from smtflow.core.ragged import offsets_of
from smtflow.metrics.ngrams import NgramItems, ngram_counts
from smtflow.metrics.references import References, measure_lists
from smtflow.metrics.sums import LENGTH, MATCHES, ORDERS, REFERENCE_LENGTH, TOTALS, bleu_of_sums
from smtflow.metrics.tokens import BulkTokenizer
from smtflow.settings.evaluate import EvaluateSettings

# The brevity penalty's corner is rounded over about this share of the length, which is also how much
# the length ratio differs between one test set and the next.
_BREVITY_SOFTNESS = 0.005
_PSEUDO_COUNT = 0.5


class Bleu:
    """A `Metric`. `language` is that of the translations."""

    def __init__(self, settings: EvaluateSettings = EvaluateSettings(), language: str | None = None) -> None:
        self.tokenize = BulkTokenizer(settings.tokenizer_for(language), settings.lowercase)

    def statistics(
        self, rendered: Sequence[str], offsets: np.ndarray, references: References, threads: int | None = None
    ) -> np.ndarray:
        """int32 [candidates, 10]. Sentence `s` has the candidates `rendered[offsets[s]:offsets[s + 1]]`."""
        return measure_lists(self._list_statistics, rendered, offsets, references, threads)

    def score(self, sums: np.ndarray) -> np.ndarray:
        """Corpus BLEU of each row of summed statistics."""
        return bleu_of_sums(sums)

    def smooth_log_score(self, sums: np.ndarray) -> tuple[float, np.ndarray]:
        """A differentiable log(BLEU / 100) of expected statistics, and its gradient."""
        sums = sums + _PSEUDO_COUNT
        length, reference_length = sums[LENGTH], sums[REFERENCE_LENGTH]
        shortfall = (reference_length / length - 1) / _BREVITY_SOFTNESS
        penalty = np.logaddexp(0, shortfall)
        slope = np.exp(shortfall - penalty)
        gradient = np.empty_like(sums)
        gradient[LENGTH], gradient[REFERENCE_LENGTH] = slope * reference_length / length**2, -slope / length
        gradient[MATCHES], gradient[TOTALS] = 1 / (ORDERS * sums[MATCHES]), -1 / (ORDERS * sums[TOTALS])
        return np.log(sums[MATCHES] / sums[TOTALS]).mean() - _BREVITY_SOFTNESS * penalty, gradient

    def sentence_scores(self, statistics: np.ndarray) -> np.ndarray:
        """Orders above the first get one more match and one more n-gram (Lin and Och 2004)."""
        added = np.arange(ORDERS) > 0
        precisions = (statistics[..., MATCHES] + added) / np.maximum(statistics[..., TOTALS] + added, 1)
        ratio = statistics[..., REFERENCE_LENGTH] / np.maximum(statistics[..., LENGTH], 1)
        return precisions.prod(axis=-1) ** (1 / ORDERS) * np.exp(np.minimum(0, 1 - ratio))

    def _list_statistics(self, lines: list[str], sizes: np.ndarray, references: int) -> np.ndarray:
        sentences, lists = self.tokenize(lines), offsets_of(sizes + references)
        reference_rows = lists[:-1, None] + np.arange(references)
        is_reference = np.zeros(len(sentences))
        is_reference[reference_rows] = 1
        candidates = is_reference == 0

        items = NgramItems.number(sentences, lists, ORDERS)
        matches = items.sentence_sums(np.minimum(items.item_weights(is_reference), 1))[candidates]

        lengths = sentences.lengths[candidates]
        # Sorted, so that the shorter of two equally close references counts.
        choices = np.repeat(np.sort(sentences.lengths[reference_rows]), sizes, axis=0)
        closest = choices[np.arange(len(choices)), np.abs(choices - lengths[:, None]).argmin(axis=1)]
        return np.column_stack((lengths, closest, matches, ngram_counts(lengths, ORDERS))).astype(np.int32)
