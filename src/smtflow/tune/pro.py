"""Pairwise ranking optimisation (Hopkins and May 2011), over the columns z of a `ScaledPool`.

Random pairs are drawn from each list, and those whose sentence scores differ most are kept.
With Δz for the better of a pair less the worse,

    θ minimises  Σ log(1 + exp(-θ · Δz)) / pairs kept for a list + regularization / 2 · |θ - θ₀|²
"""

import numpy as np

from smtflow.core.parallel import chunks, map_threads
from smtflow.metrics.metric import Metric
from smtflow.tune.lists import weighted_sum
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import ScaledPool

PAIRS_DRAWN, PAIRS_KEPT = 5000, 50
_SENTENCES_PER_CHUNK = 64


def sample_pairs(offsets: np.ndarray, gains: np.ndarray, seed: int, threads: int | None = None) -> np.ndarray:
    """[2, pairs]: the rows of the better candidates, and of the worse."""

    def sample(chunk: tuple[int, int]) -> np.ndarray:
        bounds = offsets[chunk[0] : chunk[1] + 1, None]
        draws = np.random.default_rng((seed, chunk[0])).random((2, len(bounds) - 1, PAIRS_DRAWN))
        pairs = bounds[:-1] + (draws * (bounds[1:] - bounds[:-1])).astype(np.int64)
        widest = np.argpartition(-np.abs(gains[pairs[0]] - gains[pairs[1]]), PAIRS_KEPT)[:, :PAIRS_KEPT]
        pairs = np.take_along_axis(pairs, widest[None], axis=2).reshape(2, -1)
        gaps = gains[pairs[0]] - gains[pairs[1]]
        return np.where(gaps > 0, pairs, pairs[::-1])[:, gaps != 0]

    return np.hstack(list(map_threads(sample, chunks(len(offsets) - 1, _SENTENCES_PER_CHUNK), threads)))


def fit_pairs(scaled: ScaledPool, pairs: np.ndarray, regularization: float) -> np.ndarray:
    """θ, by logistic regression on the differences of `pairs`."""
    from scipy.optimize import minimize  # Half a second that applying a model should not pay.

    better, worse = scaled.pool.features[pairs]
    differences, start = (better - worse).astype(np.float64), scaled.start()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = weighted_sum(differences, weights)
        losses = np.logaddexp(0, -margins)
        push = weighted_sum(differences.T, np.exp(-margins - losses)) / PAIRS_KEPT
        pull = regularization * (weights - start)
        return losses.sum() / PAIRS_KEPT + pull @ (weights - start) / 2, pull - push

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=scaled.bounds()).x)


def fit_pro(
    pool: Pool,
    prior_scores: np.ndarray,
    regularization: float,
    metric: Metric,
    threads: int | None = None,
    seed: int | None = None,
) -> np.ndarray:
    """Weights such that `prior_scores + pool.features @ weights` ranks well. A constant column gets 0.

    The seed sets which pairs are drawn.
    """
    scaled = ScaledPool.of(pool, prior_scores)
    pairs = sample_pairs(pool.offsets, metric.sentence_scores(pool.statistics), seed or 0, threads)
    return scaled.correction(fit_pairs(scaled, pairs, regularization))
