"""What every optimiser works on: a pool without units, whose first column is the score of a prior ranking.

The prior's score and each feature are centred within lists and divided by their spread, giving z.
An optimiser finds θ for the score θ · z, starting from θ₀, which weighs only the prior's score.
That weight is free to grow, so sharpening the scores does not move the other weights, and dividing
by it gives a correction on the prior's own scale.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.metrics.metric import Metric
from smtflow.tune.lists import centred, spreads, weighted_sum
from smtflow.tune.pool import Pool

PRIOR_WEIGHT, LEAST_PRIOR_WEIGHT = 2.0, 0.5


@dataclass(frozen=True, eq=False)
class ScaledPool:
    pool: Pool
    """Its features are z: float32 [candidates, 1 + columns]."""
    units: np.ndarray

    @classmethod
    def of(cls, pool: Pool, prior_scores: np.ndarray) -> Self:
        prior = centred(prior_scores[:, None], pool.offsets).astype(np.float32)
        columns = np.hstack((prior, centred(pool.features, pool.offsets)))
        units = spreads(columns, pool.offsets)
        columns /= units.astype(np.float32)
        return cls(Pool(pool.offsets, columns, pool.statistics), units)

    def start(self) -> np.ndarray:
        """θ₀"""
        return np.concatenate(([PRIOR_WEIGHT], np.zeros(len(self.units) - 1)))

    def varying(self) -> np.ndarray:
        """Whether each feature differs within any list."""
        return np.asarray(self.pool.features[:, 1:].any(axis=0))

    def bounds(self) -> list[tuple[float | None, None]]:
        return [(LEAST_PRIOR_WEIGHT, None), *[(None, None)] * (len(self.units) - 1)]

    def chosen_statistics(self, weights: np.ndarray) -> np.ndarray:
        """The summed statistics of the candidates that θ puts first."""
        return self.pool.best_statistics(weighted_sum(self.pool.features, weights.astype(np.float32)))

    def slopes(self, weights: np.ndarray, metric: Metric) -> np.ndarray:
        """The gradient of sentences · log metric at the choices of θ: the worth of each statistic."""
        return len(self.pool) * metric.smooth_log_score(self.chosen_statistics(weights))[1]

    def correction(self, weights: np.ndarray) -> np.ndarray:
        """What θ adds to the prior's score, as weights of the original features."""
        weights = weights / self.units
        return weights[1:] / weights[0]
