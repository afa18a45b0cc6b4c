"""What tuning, reranking and MBR need of a metric: statistics that add up over sentences, and their score."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from smtflow.metrics.bleu import Bleu
from smtflow.metrics.chrf import Chrf
from smtflow.metrics.references import References
from smtflow.settings.evaluate import EvaluateSettings, MetricName


class Metric(Protocol):
    def statistics(
        self, rendered: Sequence[str], offsets: np.ndarray, references: References, threads: int | None = None
    ) -> np.ndarray:
        """int32 [candidates, columns]. Sentence `s` has the candidates from `offsets[s]` to the next."""

    def score(self, sums: np.ndarray) -> np.ndarray:
        """The corpus score, from 0 to 100, of each row of summed statistics."""

    def smooth_log_score(self, sums: np.ndarray) -> tuple[float, np.ndarray]:
        """A differentiable log(score / 100) of expected statistics, and its gradient."""

    def sentence_scores(self, statistics: np.ndarray) -> np.ndarray:
        """The score of each row on its own, smoothed to suit one sentence, from 0 to 1."""


def metric_for(
    name: MetricName, settings: EvaluateSettings = EvaluateSettings(), language: str | None = None
) -> Metric:
    """`language` is that of the translations."""
    return Chrf(settings) if name == "chrf" else Bleu(settings, language)
