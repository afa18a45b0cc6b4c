"""The optimisers by name, and the trust region that limits their steps."""

from collections.abc import Callable

import numpy as np

from smtflow.core.nbest import NBest
from smtflow.metrics.metric import Metric
from smtflow.settings.tune import FitSettings, Method
from smtflow.tune.expected_bleu import fit_correction
from smtflow.tune.lists import score_spread, weighted_sum
from smtflow.tune.mert import fit_mert
from smtflow.tune.mira import fit_mira
from smtflow.tune.pool import Pool
from smtflow.tune.pro import fit_pro

Optimiser = Callable[[Pool, np.ndarray, float, Metric, int | None, int | None], np.ndarray]
"""From a pool, prior scores, regularization, metric, threads and seed, to weights to add to the prior."""

OPTIMISERS: dict[Method, Optimiser] = {
    "expected_bleu": fit_correction,
    "mert": fit_mert,
    "pro": fit_pro,
    "mira": fit_mira,
}


def fit_step(
    pool: Pool, weights: np.ndarray, settings: FitSettings, metric: Metric, threads: int | None = None
) -> np.ndarray:
    """What the optimiser would add to `weights`, were there no limit."""
    optimiser, prior_scores = OPTIMISERS[settings.method], weighted_sum(pool.features, weights)
    return optimiser(pool, prior_scores, settings.regularization, metric, threads, settings.seed or 0)


def limit_step(
    step: np.ndarray, weights: np.ndarray, nbest: NBest, limit: float | None
) -> tuple[np.ndarray, float]:
    """`step`, shortened to `limit` if need be, and its size. `nbest` was decoded with `weights`.

    The size is the spread within lists of the change in scores, over the spread of the scores. Lists show
    only the candidates near the top, so after a large change the decoder prefers some that no fit has seen.
    """
    change, scores = (score_spread(weighted_sum(nbest.features, w), nbest.offsets) for w in (step, weights))
    size = change / scores
    return (step, size) if limit is None or size <= limit else (step * limit / size, limit)
