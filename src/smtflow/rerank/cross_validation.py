"""Out-of-fold scores, and the strength of regularisation that they favour.

The search starts at a learner's typical strength and moves by factors of four. The metric of first choices
is too noisy to steer by, so a strength is judged by the metric expected under a sharp posterior, and a move
must gain more than twice its own standard error over sentences.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from smtflow.core.parallel import map_threads, shard_bounds
from smtflow.metrics.metric import Metric
from smtflow.tune.lists import posteriors, standardised
from smtflow.tune.pool import Pool

Model = TypeVar("Model")

_FACTOR, _MAX_MOVES = 4.0, 3
_SHARPNESS = 6.0
_STANDARD_ERRORS = 2.0


class Trainer(NamedTuple, Generic[Model]):
    fit: Callable[[np.ndarray, float], Model]
    """From the numbers of some sentences, and a strength."""
    correct: Callable[[Model, np.ndarray], np.ndarray]
    """What a model adds to the score of each candidate of some sentences."""
    typical_strength: float


class Fitted(NamedTuple, Generic[Model]):
    model: Model
    strength: float
    out_of_fold: np.ndarray
    """Each candidate's correction, by a model that was not trained on its fold."""


@dataclass(frozen=True, eq=False)
class CrossValidation:
    pool: Pool
    prior_scores: np.ndarray
    metric: Metric
    folds: int
    threads: int | None

    def fit(self, trainer: Trainer[Model], strength: float | None) -> Fitted[Model]:
        """With no strength, choose one."""
        corrections = self._out_of_fold(trainer, strength or trainer.typical_strength)
        if strength is None:
            strength, corrections = self._search(trainer, corrections)
        return Fitted(trainer.fit(np.arange(len(self.pool)), strength), strength, corrections)

    def _search(self, trainer: Trainer[Model], corrections: np.ndarray) -> tuple[float, np.ndarray]:
        strength = trainer.typical_strength
        for factor in (1 / _FACTOR, _FACTOR):
            for _ in range(_MAX_MOVES):
                moved = self._out_of_fold(trainer, strength * factor)
                if not self._is_better(moved, corrections):
                    break
                strength, corrections = strength * factor, moved
            if strength != trainer.typical_strength:
                break
        return strength, corrections

    def _out_of_fold(self, trainer: Trainer[Model], strength: float) -> np.ndarray:
        sentences, count = np.arange(len(self.pool)), min(self.folds, len(self.pool))
        if count < 2:
            return np.zeros(len(self.prior_scores))

        # Folds are runs of sentences, so that a document's repeated phrases seldom lie on both sides.
        def correct(fold: int) -> np.ndarray:
            held = slice(*shard_bounds(len(sentences), fold, count))
            return trainer.correct(trainer.fit(np.delete(sentences, held), strength), sentences[held])

        return np.concatenate(list(map_threads(correct, range(count), self.threads)))

    def _expected_statistics(self, corrections: np.ndarray) -> np.ndarray:
        offsets = self.pool.offsets
        weights = posteriors(_SHARPNESS * standardised(self.prior_scores + corrections, offsets), offsets)
        return np.add.reduceat(weights[:, None] * self.pool.statistics, offsets[:-1])

    def _is_better(self, corrections: np.ndarray, others: np.ndarray) -> bool:
        new, old = self._expected_statistics(corrections), self._expected_statistics(others)
        (value, slopes), (old_value, _) = (
            self.metric.smooth_log_score(each.sum(axis=0)) for each in (new, old)
        )
        error = ((new - old) * slopes).sum(axis=1).std() * np.sqrt(len(new))
        return bool(value - old_value > _STANDARD_ERRORS * error)
