"""Minimum error rate training (Och 2003), with random directions (Cer et al. 2008) and restarts.

Over the columns z of a `ScaledPool`, with the prior's own weight fixed,

    θ maximises  sentences · log metric(first choices) - 30 · regularization / 2 · |θ - θ₀|²

Along θ + step · direction each candidate's score is a line, and a list's choice changes only at the corners
of the upper envelope of its lines. So the metric is a step function, and every piece of it is scored.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import map_threads
from smtflow.metrics.metric import Metric
from smtflow.tune.lists import weighted_sum
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import ScaledPool

# The other optimisers sharpen the prior, which shrinks their corrections. This holds MERT about as firmly.
HOLD = 30
_RESTARTS = 4
_START_SPREAD = 0.25
_MOST_SWEEPS = 8
# A sweep that raises the metric by less than this share ends a climb.
_LEAST_GAIN = 5e-4
# Steps stay this far from a corner, where rounding would decide between two candidates.
_MARGIN = 0.002
_LEAST_WIDTH = 1e-5
_LEAST_SCORE = 1e-3


class _Lines(NamedTuple):
    offsets: np.ndarray
    heights: np.ndarray
    slopes: np.ndarray


class _Envelopes(NamedTuple):
    """Each list's lines that are ever on top, from left to right, and the step from which each is."""

    rows: np.ndarray
    starts: np.ndarray


@inner
def _leftmost(lines: _Lines, start: int, end: int) -> int:
    _, heights, slopes = lines
    top = start
    for row in range(start + 1, end):
        if slopes[row] < slopes[top] or (slopes[row] == slopes[top] and heights[row] > heights[top]):
            top = row
    return top


@kernel
def _trace_envelopes(lines: _Lines, steeper: np.ndarray, found: _Envelopes) -> int:
    """Walk from each top line to the first that overtakes it. Envelopes are short, so this beats sorting."""
    offsets, heights, slopes = lines
    count = 0
    for sentence in range(len(offsets) - 1):
        left = offsets[sentence + 1] - offsets[sentence]
        for place in range(left):
            steeper[place] = offsets[sentence] + place
        top, step = _leftmost(lines, offsets[sentence], offsets[sentence + 1]), -np.inf
        while top >= 0:
            found.rows[count], found.starts[count] = top, step
            count += 1
            height, slope = heights[top], slopes[top]
            kept = 0
            for place in range(left):
                steeper[kept] = steeper[place]
                kept += slopes[steeper[place]] > slope
            left, top, crossing = kept, -1, np.inf
            for place in range(left):
                row = steeper[place]
                meeting = (height - heights[row]) / (slopes[row] - slope)
                if meeting < crossing:
                    top, crossing = row, meeting
            step = max(step, crossing)
    return count


def pieces(pool: Pool, heights: np.ndarray, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The choices by `heights + step * slopes`, for every step.

    Returns bounds [pieces + 1], from -inf to inf, and each piece's summed statistics.
    """
    found = _Envelopes(np.empty(len(heights), np.int64), np.empty(len(heights)))
    steeper = np.empty(np.diff(pool.offsets).max(), np.int64)
    count = _trace_envelopes(_Lines(np.array(pool.offsets), heights, slopes), steeper, found)
    statistics, starts = pool.statistics[found.rows[:count]], found.starts[:count]
    is_first = np.isinf(starts)
    corners = np.flatnonzero(~is_first)
    corners = corners[np.argsort(starts[corners])]
    changes = np.vstack((statistics[is_first].sum(axis=0), statistics[corners] - statistics[corners - 1]))
    bounds = np.concatenate(([-np.inf], starts[corners], [np.inf]))
    # Features that are counts put many corners at one step, give or take rounding, with no piece between.
    is_piece = np.diff(bounds) > _LEAST_WIDTH
    return np.append(bounds[:-1][is_piece], np.inf), np.cumsum(changes, axis=0)[is_piece]


@dataclass(frozen=True, eq=False)
class Objective:
    scaled: ScaledPool
    regularization: float
    metric: Metric

    def _scores(self, weights: np.ndarray) -> np.ndarray:
        return weighted_sum(self.scaled.pool.features, weights.astype(np.float32)).astype(np.float64)

    def _value(self, sums: np.ndarray, squared_distance: np.ndarray) -> np.ndarray:
        quality = len(self.scaled.pool) * np.log(self.metric.score(sums) + _LEAST_SCORE)
        return np.asarray(quality - HOLD * self.regularization / 2 * squared_distance)

    def __call__(self, weights: np.ndarray) -> float:
        away = weights - self.scaled.start()
        return float(self._value(self.scaled.chosen_statistics(weights), away @ away))

    def line_search(self, weights: np.ndarray, direction: np.ndarray) -> tuple[float, float]:
        """The best step along a direction of length 1, and the objective there."""
        bounds, sums = pieces(self.scaled.pool, self._scores(weights), self._scores(direction))
        away = weights - self.scaled.start()
        nearest = -away @ direction
        margins = np.minimum(np.diff(bounds) / 2, _MARGIN)
        steps = np.clip(nearest, bounds[:-1] + margins, bounds[1:] - margins)
        values = self._value(sums, away @ away - nearest**2 + (steps - nearest) ** 2)
        return float(steps[values.argmax()]), float(values.max())


def _climb(objective: Objective, restart: int, seed: int) -> np.ndarray:
    """Sweep over each feature's axis and as many random directions, until that gains little."""
    random, weights = np.random.default_rng((seed, restart)), objective.scaled.start()
    axes = np.eye(len(weights))[1:][objective.scaled.varying()]
    if restart:
        weights += random.normal(0, _START_SPREAD, len(axes)) @ axes
    best = objective(weights)
    for _ in range(_MOST_SWEEPS):
        before, mixtures = best, random.normal(size=(len(axes), len(axes))) @ axes
        mixtures /= np.linalg.norm(mixtures, axis=1, keepdims=True)
        for direction in random.permutation(np.vstack((axes, mixtures))):
            step, value = objective.line_search(weights, direction)
            if value > best:
                weights, best = weights + step * direction, value
        if best - before < _LEAST_GAIN * len(objective.scaled.pool):
            break
    return weights


def fit_mert(
    pool: Pool,
    prior_scores: np.ndarray,
    regularization: float,
    metric: Metric,
    threads: int | None = None,
    seed: int | None = None,
) -> np.ndarray:
    """Weights such that `prior_scores + pool.features @ weights` ranks well. A constant column gets 0.

    One climb starts from the prior. The seed sets where the others start, and the directions of all.
    """
    objective = Objective(ScaledPool.of(pool, prior_scores), regularization, metric)
    summits = map_threads(lambda restart: _climb(objective, restart, seed or 0), range(_RESTARTS), threads)
    return objective.scaled.correction(max(summits, key=objective))
