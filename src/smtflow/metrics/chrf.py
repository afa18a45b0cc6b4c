"""chrF (Popović 2015) in bulk, equal to sacrebleu's: additive statistics and a function of their sum.

    chrF = 100 · 5 P R / (4 P + R),    P and R the mean precision and recall of character 1- to 6-grams

Spaces are left out. A row of statistics is, for each order: the hypothesis's n-grams, the reference's, and
their matches. Of several references, the one that scores the sentence best counts.
"""

from collections.abc import Sequence

import numpy as np

from smtflow.core.ragged import Ragged, offsets_of
from smtflow.metrics.ngrams import reference_matches
from smtflow.metrics.references import References, measure_lists
from smtflow.metrics.sums import CHARACTER_ORDERS, RECALL_WEIGHT, chrf_of_sums
from smtflow.settings.evaluate import EvaluateSettings

_PSEUDO_COUNT = 0.5


class Chrf:
    """A `Metric`."""

    def __init__(self, settings: EvaluateSettings = EvaluateSettings()) -> None:
        self._lowercase = settings.lowercase

    def tokenize(self, lines: Sequence[str]) -> Ragged:
        """Each line's code points."""
        lines = ["".join((line.lower() if self._lowercase else line).split()) for line in lines]
        characters = np.frombuffer(bytearray("".join(lines), "utf-32-le", "surrogatepass"), np.int32)
        return Ragged(characters, offsets_of([len(line) for line in lines]))

    def statistics(
        self, rendered: Sequence[str], offsets: np.ndarray, references: References, threads: int | None = None
    ) -> np.ndarray:
        """int32 [candidates, 18]."""
        return measure_lists(self._list_statistics, rendered, offsets, references, threads)

    def score(self, sums: np.ndarray) -> np.ndarray:
        return chrf_of_sums(sums)

    def smooth_log_score(self, sums: np.ndarray) -> tuple[float, np.ndarray]:
        hypothesis, reference, matches = (sums + _PSEUDO_COUNT).reshape(-1, 3).T
        precision, recall = (matches / hypothesis).mean(), (matches / reference).mean()
        divisor = RECALL_WEIGHT * precision + recall
        by_precision = (1 / precision - RECALL_WEIGHT / divisor) / (CHARACTER_ORDERS * hypothesis)
        by_recall = (1 / recall - 1 / divisor) / (CHARACTER_ORDERS * reference)
        gradient = np.column_stack(
            (-by_precision * matches / hypothesis, -by_recall * matches / reference, by_precision + by_recall)
        )
        return np.log((1 + RECALL_WEIGHT) * precision * recall / divisor), gradient.ravel()

    def sentence_scores(self, statistics: np.ndarray) -> np.ndarray:
        return chrf_of_sums(statistics) / 100

    def _list_statistics(self, lines: list[str], sizes: np.ndarray, references: int) -> np.ndarray:
        own, other, matches = reference_matches(self.tokenize(lines), sizes, references, CHARACTER_ORDERS)
        # sacrebleu counts no n-grams of an order that the reference is too short for.
        columns = np.stack((own * (other > 0), other, matches), axis=-1, dtype=np.int32)
        statistics = columns.reshape(references, -1, 3 * CHARACTER_ORDERS)
        return statistics[chrf_of_sums(statistics).argmax(axis=0), np.arange(statistics.shape[1])]
