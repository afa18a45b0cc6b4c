"""The candidates that together score best against the references: a ceiling for any decision rule.

Corpus BLEU is not a sum over sentences, so this is coordinate ascent from the first candidates. It
ends where no change of one sentence helps, which is near the true best and never above it.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from smtflow.metrics.bleu import Bleu
from smtflow.metrics.metric import Metric
from smtflow.metrics.references import References


def select_oracle(
    rendered: Sequence[str],
    offsets: np.ndarray,
    references: References,
    metric: Metric | None = None,
    threads: int | None = None,
) -> np.ndarray:
    """The row of `rendered` chosen for each sentence."""
    metric = metric or Bleu()
    statistics = metric.statistics(rendered, offsets, references, threads)
    chosen = offsets[:-1].copy()
    sums = statistics[chosen].sum(axis=0)
    improved = True
    while improved:
        improved = False
        for sentence, (start, end) in enumerate(pairwise(offsets.tolist())):
            alternatives = sums - statistics[chosen[sentence]] + statistics[start:end]
            scores = metric.score(alternatives)
            best = scores.argmax()
            if scores[best] > scores[chosen[sentence] - start]:
                chosen[sentence], sums, improved = start + best, alternatives[best], True
    return chosen
