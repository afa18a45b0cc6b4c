"""Maximum entropy ranking (Johnson et al. 1999), with a Gaussian prior.

    p(candidate) ∝ exp(θ · z)
    θ minimises  -Σ q log p + regularization / 2 · |θ|²,  leaving out the weight of the prior's score

The target q shares a list's weight among its best candidates. With gold marks, those are the gold ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from smtflow.metrics.metric import Metric
from smtflow.rerank.learners.gains import Shortfalls
from smtflow.tune.lists import below_best, posteriors, weighted_sum
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import ScaledPool

# A candidate with this shortfall weighs 1/e as much as the best.
_TOLERANCE = 0.1
_LEAST_PRIOR_WEIGHT = 0.05
_ROUNDS = 5
_LBFGS_OPTIONS = {"maxiter": 100, "ftol": 1e-6}


class Columns(NamedTuple):
    """z, dense or sparse, by its products with a vector. The first column is the prior's score."""

    times_weights: Callable[[np.ndarray], np.ndarray]
    times_candidates: Callable[[np.ndarray], np.ndarray]


def fit_distribution(
    columns: Columns, offsets: np.ndarray, behind: np.ndarray, start: np.ndarray, regularization: float
) -> np.ndarray:
    """θ, searched from `start`. `behind` holds the candidates' shortfalls."""
    from scipy.optimize import Bounds, minimize  # Half a second that applying a model should not pay.

    sizes, is_prior = np.diff(offsets), np.arange(len(start)) == 0
    # A list of equally good candidates would only teach that all scores should be equal.
    teaches = np.maximum.reduceat(behind, offsets[:-1]) > 0
    targets = posteriors(-behind / _TOLERANCE, offsets) * np.repeat(teaches, sizes)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = below_best(columns.times_weights(weights), offsets)
        masses = np.exp(scores)
        totals = np.add.reduceat(masses, offsets[:-1])
        pull = regularization * weights * ~is_prior
        value = np.log(totals[teaches]).sum() - (targets * scores).sum() + (pull * weights).sum() / 2
        return value, pull + columns.times_candidates(masses * np.repeat(teaches / totals, sizes) - targets)

    bounds = Bounds(np.where(is_prior, _LEAST_PRIOR_WEIGHT, -np.inf))
    return np.asarray(
        minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=_LBFGS_OPTIONS).x
    )


def fit_maxent(pool: Pool, prior_scores: np.ndarray, regularization: float, metric: Metric) -> np.ndarray:
    """Weights such that `prior_scores + pool.features @ weights` ranks well."""
    scaled, shortfalls = ScaledPool.of(pool, prior_scores), Shortfalls(pool, metric)
    z, weights = scaled.pool.features.astype(np.float64), scaled.start()
    columns = Columns(lambda vector: weighted_sum(z, vector), lambda vector: weighted_sum(z.T, vector))
    # The shortfalls depend on the length of what is chosen, so the two are settled in turns.
    for _ in range(_ROUNDS):
        behind = shortfalls.given(weighted_sum(z, weights))
        weights = fit_distribution(columns, pool.offsets, behind, weights, regularization)
    return scaled.correction(weights)
