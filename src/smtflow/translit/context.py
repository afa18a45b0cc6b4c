"""A small network that predicts a symbol's unit from both sides of it, which no n-gram model sees at once.

    hidden = relu( Σ of one embedding for each nearby source symbol and each of the last units )
    p(unit) = softmax( outputs[unit] · hidden ) over the units of that symbol

It is trained by stochastic gradient descent with dropout, on one thread and in a seeded order.

    embeddings  float32 [features, hidden]
    outputs     float32 [units, hidden]
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.simd import LANES, lane_sum, load, multiply_add, spread

_HIDDEN = 128
_WINDOW = 5
_HISTORY = 2
_LEARNING_RATE = 0.03
_DROPOUT = 0.1
_MASKS = 1009
_LEAST_ERROR = 1e-3


class _Work(NamedTuple):
    embeddings: np.ndarray
    outputs: np.ndarray
    symbols: np.ndarray
    rivals: np.ndarray
    rival_offsets: np.ndarray
    masks: np.ndarray
    """Rows of dropout factors, used in turn."""
    hidden: np.ndarray
    gradient: np.ndarray
    shares: np.ndarray


@inner
def _add_scaled(total: np.ndarray, row: np.ndarray, factor: float) -> None:
    for place in range(_HIDDEN):
        total[place] += np.float32(factor) * row[place]


@inner
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = spread(np.float32(0))
    for place in range(0, _HIDDEN, LANES):
        total = multiply_add(load(left, place), load(right, place), total)
    return lane_sum(total)


@kernel
def _run(work: _Work, features: np.ndarray, units: np.ndarray, rates: np.ndarray, scores: np.ndarray) -> None:
    """Score each of `units`, and learn from it if its rate is not 0."""
    hidden, gradient, shares = work.hidden, work.gradient, work.shares
    for example in range(len(units)):
        symbol, mask = work.symbols[units[example]], work.masks[example % len(work.masks)]
        rivals = work.rivals[work.rival_offsets[symbol] : work.rival_offsets[symbol + 1]]
        for place in range(_HIDDEN):
            hidden[place] = gradient[place] = 0
        for feature in features[example]:
            _add_scaled(hidden, work.embeddings[feature], 1.0)
        for place in range(_HIDDEN):
            hidden[place] = max(hidden[place], np.float32(0)) * mask[place]
        highest, total = -np.inf, 0.0
        for unit in rivals:
            shares[unit] = _dot(hidden, work.outputs[unit])
            highest = max(highest, shares[unit])
        scores[example] = shares[units[example]] - highest
        for unit in rivals:
            shares[unit] = np.exp(np.float32(shares[unit] - highest))
            total += shares[unit]
        scores[example] -= np.log(total)
        if rates[example] == 0:
            continue
        for unit in rivals:
            error = (unit == units[example]) - shares[unit] / total
            if abs(error) > _LEAST_ERROR:
                _add_scaled(gradient, work.outputs[unit], error)
                _add_scaled(work.outputs[unit], hidden, rates[example] * error)
        for place in range(_HIDDEN):
            gradient[place] *= mask[place] * np.float32(hidden[place] > 0)
        for feature in features[example]:
            _add_scaled(work.embeddings[feature], gradient, rates[example])


def _features(words: Ragged, symbols: np.ndarray) -> tuple[np.ndarray, int]:
    """For each unit of `words` its int32 rows of the embeddings, and how many rows there are in all."""
    owners, places = words.row_of_each_value(), np.arange(len(words.values))
    starts, ends = words.offsets[owners], words.offsets[owners + 1]
    letters, columns, rows = symbols[words.values], [], 0
    views = [(letters, int(symbols.max()) + 1, shift) for shift in range(-_WINDOW, _WINDOW + 1)]
    for values, outside, shift in views + [
        (words.values, len(symbols), -1 - back) for back in range(_HISTORY)
    ]:
        inside = (starts <= places + shift) & (places + shift < ends)
        columns.append((rows + np.where(inside, np.roll(values, -shift), outside)).astype(np.int32))
        rows += outside + 1
    return np.column_stack(columns), rows


@dataclass(frozen=True, eq=False)
class ContextModel:
    embeddings: np.ndarray
    outputs: np.ndarray
    symbols: np.ndarray
    """int32 [units]: the source symbol of each unit."""
    rivals: Ragged
    """The units of each source symbol."""

    @classmethod
    def train(cls, words: Ragged, symbols: np.ndarray, epochs: int) -> Self:
        """`words` holds the units of each training pair."""
        random = np.random.default_rng(0)
        features, rows = _features(words, symbols)
        model = cls(
            0.05 * random.standard_normal((rows, _HIDDEN), np.float32),
            0.05 * random.standard_normal((len(symbols), _HIDDEN), np.float32),
            symbols,
            Ragged(np.argsort(symbols, kind="stable"), offsets_of(np.bincount(symbols))),
        )
        for epoch in with_progress(range(epochs), epochs, "training the context model"):
            order = random.permutation(len(features))
            rates = _LEARNING_RATE * (1 - np.linspace(epoch, epoch + 1, len(order), endpoint=False) / epochs)
            masks = (random.random((_MASKS, _HIDDEN)) >= _DROPOUT) / (1 - _DROPOUT)
            model._pass(features[order], words.values[order], rates, masks)
        return model

    def _pass(
        self, features: np.ndarray, units: np.ndarray, rates: np.ndarray, masks: np.ndarray
    ) -> np.ndarray:
        hidden, gradient = np.empty((2, _HIDDEN), np.float32)
        weights = self.embeddings, self.outputs, self.symbols, self.rivals.values, self.rivals.offsets
        work = _Work(*weights, masks.astype(np.float32), hidden, gradient, np.empty(len(self.symbols)))
        scores = np.empty(len(units))
        _run(work, features, units, rates, scores)
        return scores

    def score(self, words: Ragged) -> np.ndarray:
        """For each row of units, their log probability given their source symbols."""
        features, _ = _features(words, self.symbols)
        scores = self._pass(features, words.values, np.zeros(len(features)), np.ones((1, _HIDDEN)))
        return np.bincount(words.row_of_each_value(), scores, len(words))
