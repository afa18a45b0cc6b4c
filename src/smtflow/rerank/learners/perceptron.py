"""The averaged perceptron (Collins 2002), over the columns z of a `ScaledPool`.

Each epoch visits the lists in a random order. When θ picks a worse candidate than the target,

    θ += (z of the target - z of the pick) · difference in shortfall / regularization

The target is the best candidate within reach (McAllester et al. 2010), since a list's very best is mostly
luck. The part of a step that only flattens all scores is left out. The result is the mean of θ over all
visits, which small steps keep near θ₀.
"""

from itertools import pairwise

import numpy as np

from smtflow.metrics.metric import Metric
from smtflow.rerank.learners.gains import Shortfalls
from smtflow.tune.lists import weighted_sum
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import LEAST_PRIOR_WEIGHT, PRIOR_WEIGHT, ScaledPool

_EPOCHS = 8
# How much of θ · z a target may give up to remove a shortfall of 1.
_REACH = 4.0


def _without_flattening(step: np.ndarray, weights: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Mistakes never end on real lists, and plain updates would shrink the scores to mere noise."""
    growth = weighted_sum(covariance, weights)
    return step - growth * (weights @ step) / max(weights @ growth, PRIOR_WEIGHT**2)


def fit_perceptron(pool: Pool, prior_scores: np.ndarray, regularization: float, metric: Metric) -> np.ndarray:
    """Weights such that `prior_scores + pool.features @ weights` ranks well."""
    scaled, random = ScaledPool.of(pool, prior_scores), np.random.default_rng(0)
    columns, shortfalls = scaled.pool.features.astype(np.float64), Shortfalls(pool, metric)
    lists = [slice(*bounds) for bounds in pairwise(pool.offsets.tolist())]
    weights, sums = scaled.start(), scaled.start()
    covariance = np.einsum("ij,ik->jk", columns, columns) / len(columns)
    for _ in range(_EPOCHS):
        behind = shortfalls.given(weighted_sum(columns, sums))
        for sentence in random.permutation(len(pool)):
            rows, losses = columns[lists[sentence]], behind[lists[sentence]]
            scores = weighted_sum(rows, weights)
            # A tie counts as a mistake, or lists that begin with their gold would teach nothing.
            picked = np.where(scores == scores.max(), losses, -1).argmax()
            target = (scores - _REACH * losses).argmax()
            if (gain := losses[picked] - losses[target]) > 0:
                step = _without_flattening(rows[target] - rows[picked], weights, covariance)
                weights += gain / regularization * step
                weights[0] = max(weights[0], LEAST_PRIOR_WEIGHT)
            sums += weights
    return scaled.correction(sums)
