"""The averaged perceptron (Collins 2002), over the columns z of a `ScaledPool`.

Each epoch visits the lists in a random order. When θ picks a worse candidate than the target,

    θ += (z of the target - z of the pick) · difference in shortfall / regularization

The target is the best candidate within reach (McAllester et al. 2010), since a list's very best is mostly
luck. The result is the mean of θ over all visits, which small steps keep near θ₀.
"""

from itertools import pairwise

import numpy as np

from smtflow.metrics.metric import Metric
from smtflow.rerank.learners.gains import Shortfalls
from smtflow.tune.lists import weighted_sum
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import LEAST_PRIOR_WEIGHT, ScaledPool

_EPOCHS = 8
# How much of θ · z a target may give up to remove a shortfall of 1.
_REACH = 4.0


def fit_perceptron(pool: Pool, prior_scores: np.ndarray, regularization: float, metric: Metric) -> np.ndarray:
    """Weights such that `prior_scores + pool.features @ weights` ranks well."""
    scaled, random = ScaledPool.of(pool, prior_scores), np.random.default_rng(0)
    columns, shortfalls = scaled.pool.features.astype(np.float64), Shortfalls(pool, metric)
    lists = [slice(*bounds) for bounds in pairwise(pool.offsets.tolist())]
    weights, sums = scaled.start(), scaled.start()
    for _ in range(_EPOCHS):
        behind = shortfalls.given(weighted_sum(columns, sums))
        for sentence in random.permutation(len(pool)):
            rows, losses = columns[lists[sentence]], behind[lists[sentence]]
            scores = weighted_sum(rows, weights)
            # A tie counts as a mistake, or lists that begin with their gold would teach nothing.
            picked = np.where(scores == scores.max(), losses, -1).argmax()
            target = (scores - _REACH * losses).argmax()
            if (gain := losses[picked] - losses[target]) > 0:
                weights += gain / regularization * (rows[target] - rows[picked])
                weights[0] = max(weights[0], LEAST_PRIOR_WEIGHT)
            sums += weights
    return scaled.correction(sums)
