"""What each candidate is worth, for learners that need one number and not statistics."""

import numpy as np

from smtflow.metrics.metric import Metric
from smtflow.tune.lists import below_best, weighted_sum
from smtflow.tune.pool import Pool


class Shortfalls:
    """How far each candidate is behind the best of its list. The worst of a typical list has 1.

    It is the first-order effect on the corpus's metric, given what is chosen for the other sentences.
    The brevity penalty's slope is nearly a switch, so it is averaged over all the rankings seen so far.
    """

    def __init__(self, pool: Pool, metric: Metric) -> None:
        self._pool, self._metric = pool, metric
        self._slopes = np.zeros(pool.statistics.shape[1])

    def given(self, scores: np.ndarray) -> np.ndarray:
        pool = self._pool
        self._slopes += self._metric.smooth_log_score(pool.best_statistics(scores))[1]
        behind = -below_best(weighted_sum(pool.statistics, self._slopes), pool.offsets)
        ranges = np.maximum.reduceat(behind, pool.offsets[:-1])
        return behind / np.median(ranges[ranges > 0]) if ranges.any() else behind
