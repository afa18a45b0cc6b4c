"""The learners by name. Each fits a correction to a prior ranking, held back by `regularization`."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from smtflow.metrics.metric import Metric
from smtflow.rerank.cross_validation import Trainer
from smtflow.rerank.learners.maxent import fit_maxent
from smtflow.rerank.learners.neighbours import Neighbours
from smtflow.rerank.learners.perceptron import fit_perceptron
from smtflow.settings.rerank import LearnerName
from smtflow.tune.expected_bleu import fit_correction
from smtflow.tune.lists import weighted_sum
from smtflow.tune.mira import fit_mira
from smtflow.tune.pool import Pool

Scorer = np.ndarray | Neighbours
"""A linear learner gives a weight for each column."""


class Learner(NamedTuple):
    fit: Callable[[Pool, np.ndarray, float, Metric], Scorer]
    """From lists, their prior scores, a strength and a metric."""
    typical_strength: float


LEARNERS: dict[LearnerName, Learner] = {
    "mira": Learner(fit_mira, 0.25),
    "expected_bleu": Learner(partial(fit_correction, threads=1), 1.0),
    "maxent": Learner(fit_maxent, 64.0),
    "perceptron": Learner(fit_perceptron, 4.0),
    "knn": Learner(Neighbours.fit, 256.0),
}


def correction(
    scorer: Scorer, features: np.ndarray, prior_scores: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    if isinstance(scorer, Neighbours):
        return scorer.correction(features, prior_scores, offsets)
    return weighted_sum(features, scorer)


def dense_trainer(name: LearnerName, pool: Pool, prior_scores: np.ndarray, metric: Metric) -> Trainer[Scorer]:
    learner = LEARNERS[name]

    def fit(sentences: np.ndarray, strength: float) -> Scorer:
        part, rows = pool.take(sentences)
        return learner.fit(part, prior_scores[rows], strength, metric)

    def correct(scorer: Scorer, sentences: np.ndarray) -> np.ndarray:
        part, rows = pool.take(sentences)
        return correction(scorer, part.features, prior_scores[rows], part.offsets)

    return Trainer(fit, correct, learner.typical_strength)
