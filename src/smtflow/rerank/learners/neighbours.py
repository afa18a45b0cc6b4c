"""Memory-based ranking: a candidate is as good as the k training candidates nearest to it.

Distance is Euclidean over the columns z of a `ScaledPool`, and candidates as near as the k-th count too.
A remembered candidate's gain is its effect on the metric, in standard deviations from the mean of its list.
All is rounded to small whole numbers, whose products are exact in any order of summing.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.parallel import chunks
from smtflow.metrics.metric import Metric
from smtflow.rerank.learners.gains import Shortfalls
from smtflow.tune.lists import centred, standardised
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import ScaledPool

MAX_EXAMPLES = 2048
_STEPS_PER_UNIT, _MAX_STEPS = 8, 40
# How many spreads of the prior's score one standard deviation of predicted gain is worth.
_GAIN_WEIGHT = 4.0
_BLOCK_ROWS = 256


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(values * _STEPS_PER_UNIT), -_MAX_STEPS, _MAX_STEPS).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Neighbours:
    count: int
    units: np.ndarray
    examples: np.ndarray
    """float32 [examples, 1 + columns]"""
    gains: np.ndarray

    @classmethod
    def fit(cls, pool: Pool, prior_scores: np.ndarray, regularization: float, metric: Metric) -> Self:
        """`regularization` is k. Beyond `MAX_EXAMPLES` candidates, a random sample is remembered."""
        scaled = ScaledPool.of(pool, prior_scores)
        gains = standardised(-Shortfalls(pool, metric).given(prior_scores), pool.offsets)
        rows = np.random.default_rng(0).permutation(len(gains))[:MAX_EXAMPLES]
        count = min(math.ceil(regularization), len(rows))
        return cls(count, scaled.units, _rounded(scaled.pool.features[rows]), _rounded(gains[rows]))

    def correction(self, features: np.ndarray, prior_scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        points = _rounded(centred(np.column_stack((prior_scores, features)), offsets) / self.units)
        half_norms, means = np.square(self.examples).sum(axis=1) / 2, np.empty(len(points))
        totals = np.column_stack((self.gains, np.ones_like(self.gains)))
        for start, end in chunks(len(points), _BLOCK_ROWS):
            distances = half_norms - points[start:end] @ self.examples.T
            radii = np.partition(distances, self.count - 1)[:, self.count - 1, None]
            gains, counts = ((distances <= radii).astype(np.float32) @ totals).T
            means[start:end] = gains / counts
        return means * (self.units[0] * _GAIN_WEIGHT / _STEPS_PER_UNIT)
