"""The log-odds that two words i < j of a sentence change places, and the gradient of its log loss.

    v · relu(left[i] + right[j] + max(between[i + 1], ..., between[j]) + distance[j - i])

The maximum is taken unit by unit. It lets one word between the two, such as the start of a clause, decide.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.simd import LANES, add, lane_sum, load, multiply_add, spread, store

_ZERO = np.float32(0)
_LEFT, _RIGHT, _BETWEEN = range(3)
ROLES = 3


class PairLayer(NamedTuple):
    """The layer's inputs and weights, or their gradients."""

    roles: np.ndarray
    """[tokens, ROLES, units]: each word as the left one, as the right one, and as one between."""
    distances: np.ndarray
    """[span, units]"""
    output: np.ndarray
    """[units]: v."""


class _Row(NamedTuple):
    """One left word against those after it, by their distance."""

    pooled: np.ndarray
    hidden: np.ndarray
    carry: np.ndarray


def new_row(layer: PairLayer) -> _Row:
    pooled = np.full_like(layer.distances, -np.inf)
    return _Row(pooled, np.empty_like(pooled), np.zeros_like(layer.output))


@inner
def _log_odds(layer: PairLayer, row: _Row, left: int, distance: int) -> np.float32:
    """Distances must be taken in rising order."""
    first, second = layer.roles[left, _LEFT], layer.roles[left + distance, _RIGHT]
    between, apart = layer.roles[left + distance, _BETWEEN], layer.distances[distance]
    earlier, pooled, hidden = row.pooled[distance - 1], row.pooled[distance], row.hidden[distance]
    for unit in range(len(hidden)):
        most = max(earlier[unit], between[unit])
        pooled[unit] = most
        hidden[unit] = max(first[unit] + second[unit] + most + apart[unit], _ZERO)
    total = spread(_ZERO)
    for unit in range(0, len(hidden), LANES):
        total = multiply_add(load(hidden, unit), load(layer.output, unit), total)
    return lane_sum(total)


@kernel
def score_pairs(layer: PairLayer, row: _Row, offsets: np.ndarray, log_odds: np.ndarray) -> None:
    """Fill `log_odds[i, j - i]`."""
    for sentence in range(len(offsets) - 1):
        end = offsets[sentence + 1]
        for left in range(offsets[sentence], end):
            for distance in range(1, min(end - left, len(layer.distances))):
                log_odds[left, distance] = _log_odds(layer, row, left, distance)


@inner
def _pass_back(
    layer: PairLayer, row: _Row, slopes: PairLayer, left: int, distance: int, error: float
) -> None:
    """Distances must be taken in falling order, as `row.carry` waits for the word that gave each maximum."""
    hidden, output, carry = row.hidden[distance], layer.output, row.carry
    first, second = slopes.roles[left, _LEFT], slopes.roles[left + distance, _RIGHT]
    between, apart = slopes.roles[left + distance, _BETWEEN], slopes.distances[distance]
    earlier, pooled, output_slopes = row.pooled[distance - 1], row.pooled[distance], slopes.output
    for unit in range(len(hidden)):
        active, slope = hidden[unit], error * output[unit]
        output_slopes[unit] += error * active
        hidden[unit] = slope if active > _ZERO else _ZERO
    for unit in range(0, len(hidden), LANES):
        lanes = load(hidden, unit)
        store(first, unit, add(load(first, unit), lanes))
        store(second, unit, add(load(second, unit), lanes))
        store(apart, unit, add(load(apart, unit), lanes))
    for unit in range(len(hidden)):
        waiting = carry[unit] + hidden[unit]
        given = waiting if pooled[unit] > earlier[unit] else _ZERO
        between[unit] += given
        carry[unit] = waiting - given


class Lesson(NamedTuple):
    offsets: np.ndarray
    targets: np.ndarray
    """float32 [tokens]: where each word belongs. Words with the same place keep their order."""
    token_weights: np.ndarray
    distance_weights: np.ndarray
    """A pair's loss is weighted by both its tokens and by its distance."""


@kernel
def add_pair_slopes(
    layer: PairLayer, row: _Row, lesson: Lesson, slopes: PairLayer, errors: np.ndarray
) -> None:
    """`errors` is room for a float32 at each distance."""
    for sentence in range(len(lesson.offsets) - 1):
        end = lesson.offsets[sentence + 1]
        for left in range(lesson.offsets[sentence], end):
            reach = min(end - left, len(layer.distances))
            for distance in range(1, reach):
                errors[distance] = _log_odds(layer, row, left, distance)
            for distance in range(1, reach):
                right = left + distance
                weight = lesson.token_weights[left] * lesson.token_weights[right]
                error = 1 / (1 + np.exp(-errors[distance])) - (lesson.targets[right] < lesson.targets[left])
                errors[distance] = weight * lesson.distance_weights[distance] * error
            for distance in range(reach - 1, 0, -1):
                _pass_back(layer, row, slopes, left, distance, errors[distance])
