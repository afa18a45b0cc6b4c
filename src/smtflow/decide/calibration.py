"""A calibrated probability that a continuous outcome reaches a level, from few examples.

Ridge regression predicts the outcome, which says far more than whether the level was reached. Its
strength is chosen by leave-one-out error, which has a closed form. A sigmoid of the leave-one-out
predictions is then fitted to the labels, smoothed so that it is never certain (Platt 1999).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.tune.lists import weighted_sum

_STRENGTHS = 2.0 ** np.arange(2, 13)
# With fewer examples than this, every input gets the smoothed share that reached the level.
_LEAST_EXAMPLES = 20
_NEWTON_STEPS = 25
_SLOPE_PRIOR = 1.0


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def fit_logistic(design: np.ndarray, targets: np.ndarray, prior: np.ndarray, steps: int) -> np.ndarray:
    """Logistic regression by Newton's method. `prior` is the precision of a Gaussian around 0."""
    fitted = np.zeros(design.shape[1])
    for _ in range(steps):
        chances = sigmoid(design @ fitted)
        curvature = design.T * (chances * (1 - chances)) @ design + prior
        fitted += np.linalg.solve(curvature, design.T @ (targets - chances) - prior @ fitted)
    return fitted


def _ridge(inputs: np.ndarray, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For centred data: the weights, and each example's prediction by a fit to the others."""
    variances, axes = np.linalg.eigh(inputs.T @ inputs)
    rotated = inputs @ axes
    shrinkage = 1 / (variances[:, None] + _STRENGTHS)
    weights = shrinkage * (outcomes @ rotated)[:, None]
    errors = (outcomes[:, None] - rotated @ weights) / (1 - rotated**2 @ shrinkage)
    best = (errors**2).sum(axis=0).argmin()
    return axes @ weights[:, best], outcomes - errors[:, best]


def _platt(predictions: np.ndarray, reached: np.ndarray) -> tuple[float, float]:
    """The sigmoid's slope and bias."""
    hits, misses = reached.sum(), (~reached).sum()
    targets = np.where(reached, (hits + 1) / (hits + 2), 1 / (misses + 2))
    design, prior = np.column_stack((predictions, np.ones(len(reached)))), np.diag([_SLOPE_PRIOR, 0])
    fitted = fit_logistic(design, targets, prior, _NEWTON_STEPS)
    return float(fitted[0]), float(fitted[1])


@dataclass(frozen=True, eq=False)
class Calibrated:
    lows: np.ndarray
    highs: np.ndarray
    """Each input's range in training. Nothing is known beyond it, so inputs are clipped to it."""
    weights: np.ndarray
    bias: float

    @classmethod
    def fit(cls, inputs: np.ndarray, outcomes: np.ndarray, level: float) -> Self:
        """`inputs` is [examples, columns]."""
        reached = outcomes >= level
        if len(outcomes) >= _LEAST_EXAMPLES and np.ptp(outcomes) > 0:
            lows, highs, means = inputs.min(axis=0), inputs.max(axis=0), inputs.mean(axis=0)
            deviations = np.where(highs > lows, inputs.std(axis=0), np.inf)
            standard = (outcomes - outcomes.mean()) / outcomes.std()
            weights, predictions = _ridge((inputs - means) / deviations, standard)
            slope, bias = _platt(predictions, reached)
            # A falling sigmoid would only be noise: the inputs then say nothing.
            if slope > 0:
                weights *= slope / deviations
                return cls(lows, highs, weights, bias - float(weights @ means))
        zeros = np.zeros(inputs.shape[1])
        return cls(zeros, zeros, zeros, float(np.log((reached.sum() + 1) / ((~reached).sum() + 1))))

    def probabilities(self, inputs: np.ndarray) -> np.ndarray:
        return sigmoid(weighted_sum(inputs.clip(self.lows, self.highs), self.weights) + self.bias)
