"""Expected BLEU training (Smith and Eisner 2006; Rosti et al. 2010), for any metric.

Over the columns z of a `ScaledPool`,

    p(candidate) ∝ exp(θ · z)
    θ maximises  sentences · log metric(Σ p · statistics) - regularization / 2 · |θ - θ₀|²
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.parallel import chunks, map_threads
from smtflow.metrics.metric import Metric
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import ScaledPool

_START_SPREAD = 0.5
_SENTENCES_PER_CHUNK = 256
_NEGLIGIBLE_LOG_PROBABILITY = -16.0
_LBFGS_OPTIONS = {"maxiter": 60, "maxcor": 30, "ftol": 1e-6}


class _Lists(NamedTuple):
    offsets: np.ndarray
    features: np.ndarray
    statistics: np.ndarray
    probabilities: np.ndarray


@kernel
def _expect_statistics(lists: _Lists, weights: np.ndarray, sums: np.ndarray) -> None:
    """Set each candidate's probability, and add the expected statistics to `sums`."""
    offsets, features, statistics, probabilities = lists
    for sentence in range(len(offsets) - 1):
        best = -np.inf
        for row in range(offsets[sentence], offsets[sentence + 1]):
            score = 0.0
            for column in range(len(weights)):
                score += weights[column] * features[row, column]
            probabilities[row] = score
            best = max(best, score)
        total = 0.0
        for row in range(offsets[sentence], offsets[sentence + 1]):
            score = probabilities[row] - best
            probabilities[row] = np.exp(score) if score > _NEGLIGIBLE_LOG_PROBABILITY else 0.0
            total += probabilities[row]
        for row in range(offsets[sentence], offsets[sentence + 1]):
            probability = probabilities[row] = probabilities[row] / total
            if probability > 0:
                for column in range(len(sums)):
                    sums[column] += probability * statistics[row, column]


@kernel
def _add_gradient(lists: _Lists, slopes: np.ndarray, gains: np.ndarray, gradient: np.ndarray) -> None:
    """Add each list's covariance of the features with the gain, which is `slopes` · statistics."""
    offsets, features, statistics, probabilities = lists
    for sentence in range(len(offsets) - 1):
        mean = 0.0
        for row in range(offsets[sentence], offsets[sentence + 1]):
            if probabilities[row] > 0:
                gain = 0.0
                for column in range(len(slopes)):
                    gain += slopes[column] * statistics[row, column]
                gains[row] = gain
                mean += probabilities[row] * gain
        for row in range(offsets[sentence], offsets[sentence + 1]):
            if probabilities[row] > 0:
                pull = probabilities[row] * (gains[row] - mean)
                for column in range(len(gradient)):
                    gradient[column] += pull * features[row, column]


class ExpectedScore:
    """The log metric of a pool's expected statistics, and its gradient, as a function of the weights."""

    def __init__(self, pool: Pool, metric: Metric, threads: int | None = None) -> None:
        self._metric, self._threads = metric, threads
        probabilities, self._gains = np.empty((2, len(pool.features)))
        self._chunks = [
            _Lists(pool.offsets[start : end + 1], pool.features, pool.statistics, probabilities)
            for start, end in chunks(len(pool), _SENTENCES_PER_CHUNK)
        ]

    def __call__(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        def expect(lists: _Lists) -> np.ndarray:
            sums = np.zeros(lists.statistics.shape[1])
            _expect_statistics(lists, weights, sums)
            return sums

        def differentiate(lists: _Lists) -> np.ndarray:
            gradient = np.zeros(len(weights))
            _add_gradient(lists, slopes, self._gains, gradient)
            return gradient

        sums = np.sum(list(map_threads(expect, self._chunks, self._threads)), axis=0)
        value, slopes = self._metric.smooth_log_score(sums)
        return value, np.sum(list(map_threads(differentiate, self._chunks, self._threads)), axis=0)


def fit_correction(
    pool: Pool,
    prior_scores: np.ndarray,
    regularization: float,
    metric: Metric,
    threads: int | None = None,
    seed: int | None = None,
) -> np.ndarray:
    """Weights such that `prior_scores + pool.features @ weights` ranks well. A constant column gets 0.

    With a seed, the search starts from a random point near the prior instead of from the prior itself.
    """
    from scipy.optimize import minimize  # Half a second that applying a model should not pay.

    scaled = ScaledPool.of(pool, prior_scores)
    expected_score, start = ExpectedScore(scaled.pool, metric, threads), scaled.start()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = expected_score(weights)
        pull = regularization * (weights - start)
        return pull @ (weights - start) / 2 - len(pool) * value, pull - len(pool) * gradient

    first = start.copy()
    if seed is not None:
        first[1:] = np.random.default_rng(seed).normal(0, _START_SPREAD, len(first) - 1) * scaled.varying()
    fitted = minimize(
        loss, first, jac=True, method="L-BFGS-B", bounds=scaled.bounds(), options=_LBFGS_OPTIONS
    )
    return scaled.correction(fitted.x)
