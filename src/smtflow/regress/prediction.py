"""What the fits of a text say: each sentence's predicted n-grams, and its largest weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.metrics.f1 import F1Scores, offer_statistics
from smtflow.metrics.references import References
from smtflow.regress.fits import Fit, map_fits
from smtflow.regress.model import RegressionModel

THRESHOLDS = tuple(np.arange(2, 15) / 20)
PHRASES_PER_SOURCE = 20

PAIR = np.dtype([("source", "<i4"), ("target", "<i4"), ("weight", "<f4"), ("share", "<f4"), ("count", "<f4")])
"""Two n-grams, their weight, its share of the target's positive weights, and the target's predicted count."""


class Prediction(NamedTuple):
    ngrams: np.ndarray
    """Rising ids of target n-grams."""
    counts: np.ndarray
    pairs: np.ndarray
    """`PAIR`: the largest positive weights of each source n-gram."""
    nonzero_weights: int
    weights: int


def _largest_weights(model: RegressionModel, fit: Fit, counts: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(model.source.is_inside(fit.sources))
    columns = np.flatnonzero(model.target.is_inside(fit.targets))
    weights = np.maximum(fit.weights[np.ix_(rows, columns)], 0)
    kept = min(PHRASES_PER_SOURCE, len(columns))
    if not kept:
        return np.empty(0, PAIR)
    largest = np.argpartition(-weights, kept - 1, axis=1)[:, :kept]
    row, rank = np.nonzero(np.take_along_axis(weights, largest, axis=1) > 1e-6)
    column = largest[row, rank]
    pairs = np.empty(len(row), PAIR)
    pairs["source"], pairs["target"] = fit.sources[rows[row]], fit.targets[columns[column]]
    pairs["weight"], pairs["count"] = weights[row, column], counts[columns[column]]
    pairs["share"] = weights[row, column] / weights.sum(axis=0)[column]
    return pairs


def _summarise(model: RegressionModel, fit: Fit) -> Prediction:
    counts = fit.prediction
    pairs = _largest_weights(model, fit, counts)
    nonzero = int(np.count_nonzero(fit.weights))
    return Prediction(fit.targets, counts.astype(np.float32), pairs, nonzero, fit.weights.size)


@dataclass(frozen=True, eq=False)
class Predictions:
    model: RegressionModel
    sources: Text
    sentences: list[Prediction]

    @property
    def nonzero_share(self) -> float:
        """Of the weights between each sentence's own n-grams and its instances' target n-grams."""
        weights = sum(each.weights for each in self.sentences)
        return sum(each.nonzero_weights for each in self.sentences) / max(weights, 1)

    def above(self, threshold: float) -> Iterator[dict[str, float]]:
        """For each sentence, the n-grams whose predicted count is at least `threshold`, highest first."""
        target = self.model.target
        for each in self.sentences:
            kept = np.flatnonzero(each.counts >= threshold)
            kept = kept[target.is_inside(each.ngrams[kept])]
            kept = kept[np.argsort(-each.counts[kept], kind="stable")]
            spelt = target.vocab.decode(target.ngrams.rows.take(each.ngrams[kept]))
            yield dict(zip(spelt, each.counts[kept].tolist(), strict=True))

    def f1(self, references: References, threshold: float) -> F1Scores:
        """Against tokenised references."""
        offers = (found.keys() for found in self.above(threshold))
        return F1Scores.of(offer_statistics(offers, references, self.model.settings.order))

    def best_threshold(self, references: References) -> tuple[float, F1Scores]:
        scores = {float(threshold): self.f1(references, threshold) for threshold in THRESHOLDS}
        return max(scores.items(), key=lambda item: item[1].f1)


def predict(
    model: RegressionModel, sources: Text, threads: int | None = None, instances: Ragged | None = None
) -> Predictions:
    """`instances`, from `model.select`, saves selecting again."""
    return Predictions(
        model, sources, map_fits(partial(_summarise, model), model, sources, threads, instances)
    )
