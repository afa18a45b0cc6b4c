"""Batch MIRA (Cherry and Foster 2012), over the columns z of a `ScaledPool`.

Each epoch visits the lists in a random order. In a list, the hope has the highest θ · z + gain, and the fear
the highest θ · z - gain. With Δ for hope less fear,

    θ += min(C, (Δgain - θ · Δz) / |Δz|²) · Δz     when that step is positive

The result is the mean of θ over all visits. C falls with `regularization`. A candidate's gain is its effect
on the corpus's metric, to first order, given what the mean θ chooses for the other sentences.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.metrics.metric import Metric
from smtflow.tune.lists import score_spread, weighted_sum
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import LEAST_PRIOR_WEIGHT, ScaledPool

_EPOCHS = 20
_STEP_CAP = 0.01
_GAIN_SPREAD = 2.0
# The brevity penalty's slope is nearly a switch, so gains that followed it at once would swing.
_SLOPE_MEMORY = 0.7


class GainLists(NamedTuple):
    offsets: np.ndarray
    features: np.ndarray
    gains: np.ndarray


@inner
def _hope_and_fear(lists: GainLists, sentence: int, weights: np.ndarray) -> tuple[int, int]:
    offsets, features, gains = lists
    hope = fear = offsets[sentence]
    most_hoped = most_feared = -np.inf
    for row in range(offsets[sentence], offsets[sentence + 1]):
        score = 0.0
        for column in range(len(weights)):
            score += weights[column] * features[row, column]
        if score + gains[row] > most_hoped:
            hope, most_hoped = row, score + gains[row]
        if score - gains[row] > most_feared:
            fear, most_feared = row, score - gains[row]
    return hope, fear


@kernel
def run_epoch(lists: GainLists, order: np.ndarray, cap: float, weights: np.ndarray, sums: np.ndarray) -> None:
    """Update `weights` on each sentence of `order`, adding them to `sums` after each."""
    _, features, gains = lists
    for sentence in order:
        hope, fear = _hope_and_fear(lists, sentence, weights)
        loss, norm = gains[hope] - gains[fear], 0.0
        for column in range(len(weights)):
            difference = features[hope, column] - features[fear, column]
            loss -= weights[column] * difference
            norm += difference * difference
        if loss > 0 and norm > 0:
            step = min(cap, loss / norm)
            for column in range(len(weights)):
                weights[column] += step * (features[hope, column] - features[fear, column])
            weights[0] = max(weights[0], LEAST_PRIOR_WEIGHT)
        for column in range(len(weights)):
            sums[column] += weights[column]


def fit_mira(
    pool: Pool,
    prior_scores: np.ndarray,
    regularization: float,
    metric: Metric,
    threads: int | None = None,
    seed: int | None = None,
) -> np.ndarray:
    """Weights such that `prior_scores + pool.features @ weights` ranks well. A constant column gets 0.

    The seed sets the order of the lists. Each update needs the one before, so one thread does the work.
    """
    scaled, random = ScaledPool.of(pool, prior_scores), np.random.default_rng(seed or 0)
    weights, mean = scaled.start(), scaled.start()
    sums, slopes = np.zeros(len(weights)), scaled.slopes(weights, metric)
    statistics = pool.statistics.astype(np.float64)
    unit = score_spread(weighted_sum(statistics, slopes), pool.offsets) / _GAIN_SPREAD
    for epoch in range(1, _EPOCHS + 1):
        slopes += (1 - _SLOPE_MEMORY) * (scaled.slopes(mean, metric) - slopes)
        lists = GainLists(
            np.array(pool.offsets), scaled.pool.features, weighted_sum(statistics, slopes / unit)
        )
        run_epoch(lists, random.permutation(len(pool)), _STEP_CAP / regularization, weights, sums)
        mean = sums / (epoch * len(pool))
    return scaled.correction(mean)
