"""A linear reranker: new score = decoder's score + weights · features, fitted by expected BLEU."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.nbest import NBest, Weights, named_weights, weight_vector
from smtflow.core.parallel import map_threads, shard_bounds
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.references import References
from smtflow.settings.rerank import RerankSettings
from smtflow.tune.expected_bleu import fit_correction
from smtflow.tune.lists import weighted_sum
from smtflow.tune.pool import Pool

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reranker:
    settings: RerankSettings
    """What `add_features` needs to prepare lists for this model."""
    weights: Weights

    def apply(self, nbest: NBest) -> NBest:
        """Lists that have the features of training, sorted by their new scores."""
        if len(nbest) == 0:
            return nbest
        trained = {name: len(weights) for name, weights in self.weights.items()}
        if nbest.layout != trained:
            raise InputError(
                f"the reranker was trained on the features {trained} but these lists have {nbest.layout}. "
                "Give lists from the same system, with a source and a lexicon just if training had them."
            )
        correction = weighted_sum(nbest.features, weight_vector(nbest.layout, self.weights))
        return nbest.rescored(nbest.scores + correction)


def train_reranker(
    nbest: NBest,
    rendered: Sequence[str],
    references: References,
    settings: RerankSettings = RerankSettings(),
    metric: Bleu | None = None,
    threads: int | None = None,
) -> tuple[Reranker, NBest]:
    """Fit to dev lists from `add_features`; `rendered` is the final text of each candidate.

    Also returns the lists reranked out of fold: each by a model that saw no reference of its fold. Make
    later choices on those, since a model flatters itself on its own training lists.
    """
    metric = metric or Bleu()
    statistics = metric.statistics(rendered, nbest.offsets, references, threads)
    pool, sentences = Pool(nbest.offsets, nbest.features, statistics), np.arange(len(nbest))

    def fit_without(bounds: tuple[int, int]) -> np.ndarray:
        part, rows = pool.take(np.delete(sentences, slice(*bounds)))
        if len(part) == 0:
            return np.zeros(pool.features.shape[1])
        return fit_correction(part, nbest.scores[rows], settings.regularization, metric, threads=1)

    # Folds are runs of sentences, so that a document's repeated phrases seldom lie on both sides.
    count = min(settings.folds, len(nbest))
    folds = [shard_bounds(len(nbest), fold, count) for fold in range(count)]
    weights, *fold_weights = map_threads(fit_without, [(0, 0), *folds], threads)
    scores = nbest.scores.copy()
    for (start, end), correction in zip(folds, fold_weights, strict=True):
        rows = slice(nbest.offsets[start], nbest.offsets[end])
        scores[rows] += weighted_sum(nbest.features[rows], correction)

    before, after = (metric.score(pool.best_statistics(ranking)) for ranking in (nbest.scores, scores))
    _log.info("dev BLEU: %.2f first, %.2f reranked out of fold", before, after)
    return Reranker(settings, named_weights(nbest.layout, weights)), nbest.rescored(scores)
