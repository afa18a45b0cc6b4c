"""Minibatch gradient descent: Adam for the network, and AdaGrad with one scale a row for the embeddings."""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.parallel import chunks, with_progress
from smtflow.core.ragged import offsets_of, span_positions
from smtflow.core.simd import LANES, add, lane_sum, load, multiply_add, spread, store
from smtflow.reorder.network import UNITS, Network
from smtflow.reorder.pairs import Lesson
from smtflow.settings.reorder import ReorderSettings

# A small corpus gets smaller batches, so that it too has enough steps.
_BATCH_SENTENCES, _LEAST_STEPS = 32, 100
_RATE, _EMBEDDING_RATE, _WARM_UP = 0.007, 0.1, 0.03
_MOMENTUM, _MEMORY = 0.9, 0.99
_FIRST_SPREAD = 0.1
_PRIOR_SQUARE = 0.1
_HIDDEN_WORDS = 0.1
_UNLINKED_WEIGHT = 0.2


class Examples(NamedTuple):
    offsets: np.ndarray
    rows: np.ndarray
    """[tokens, features] of the embedding table."""
    places: np.ndarray
    linked: np.ndarray


@kernel
def _add_rows(table: np.ndarray, rows: np.ndarray, vectors: np.ndarray) -> None:
    for token in range(len(rows)):
        vector = vectors[token]
        for row in rows[token]:
            for unit in range(0, len(vector), LANES):
                store(vector, unit, add(load(vector, unit), load(table[row], unit)))


def embed(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    vectors = np.zeros((len(rows), table.shape[1]), np.float32)
    _add_rows(table, rows, vectors)
    return vectors


class _Table(NamedTuple):
    vectors: np.ndarray
    slopes: np.ndarray
    """Zero between steps."""
    squares: np.ndarray


@kernel
def _step_rows(table: _Table, rows: np.ndarray, by_vectors: np.ndarray, rate: float) -> None:
    width, zero = by_vectors.shape[1], np.float32(0)
    for token in range(len(rows)):
        for row in rows[token]:
            for unit in range(0, width, LANES):
                store(
                    table.slopes[row], unit, add(load(table.slopes[row], unit), load(by_vectors[token], unit))
                )
    for token in range(len(rows)):
        for row in rows[token]:
            values, slope, total = table.vectors[row], table.slopes[row], spread(zero)
            for unit in range(0, width, LANES):
                total = multiply_add(load(slope, unit), load(slope, unit), total)
            square = lane_sum(total)
            if square > 0:
                table.squares[row] += square / width
                step = spread(np.float32(-rate / np.sqrt(table.squares[row])))
                for unit in range(0, width, LANES):
                    store(values, unit, multiply_add(step, load(slope, unit), load(values, unit)))
                    store(slope, unit, spread(zero))


class _Adam:
    def __init__(self, network: Network) -> None:
        self.arrays, self.steps = network.arrays, 0
        self.bounds = offsets_of([array.size for array in self.arrays]).tolist()
        self.means, self.squares = np.zeros((2, self.bounds[-1]), np.float32)

    def step(self, slopes: Network, rate: float) -> None:
        slope = np.concatenate([array.ravel() for array in slopes.arrays])
        self.steps += 1
        self.means += (1 - _MOMENTUM) * (slope - self.means)
        # The small constant keeps the weights that no example touches from a division by zero.
        self.squares += (1 - _MEMORY) * (slope * slope + 1e-12 - self.squares)
        rate *= (1 - _MEMORY**self.steps) ** 0.5 / (1 - _MOMENTUM**self.steps)
        change = rate * self.means / np.sqrt(self.squares)
        for array, start in zip(self.arrays, self.bounds, strict=False):
            array -= change[start : start + array.size].reshape(array.shape)


def fit(examples: Examples, table_rows: int, settings: ReorderSettings) -> tuple[np.ndarray, Network]:
    """The embedding table and the network. The rates rise briefly and then fall to zero."""
    random = np.random.default_rng(settings.seed)
    table = random.standard_normal((table_rows, 2 * UNITS), np.float32) * np.float32(_FIRST_SPREAD)
    network = Network.at_random(settings.max_span, random)
    adam, stepped = _Adam(network), _Table(table, np.zeros_like(table), np.full(table_rows, _PRIOR_SQUARE))
    lengths = np.diff(examples.offsets)
    weights = np.where(examples.linked, 1, _UNLINKED_WEIGHT).astype(np.float32)
    # Near pairs matter most to phrases, and there are far fewer of them.
    nearness = 1 / np.arange(settings.max_span, dtype=np.float32).clip(1)
    shuffles = [random.permutation(len(lengths)) for _ in range(settings.epochs)]
    size = min(len(lengths) // _LEAST_STEPS + 1, _BATCH_SENTENCES)
    batches = [rows[start:end] for rows in shuffles for start, end in chunks(len(rows), size)]
    for step, batch in enumerate(with_progress(batches, len(batches), "learning word order")):
        tokens = span_positions(examples.offsets[batch], lengths[batch])
        rows = examples.rows[tokens]
        # Words that are sometimes hidden cannot be learnt by heart, and the row of unknown words is trained.
        rows[random.random(len(rows)) < _HIDDEN_WORDS, 0] = 0
        lesson = Lesson(offsets_of(lengths[batch]), examples.places[tokens], weights[tokens], nearness)
        slopes, by_vectors = network.slopes(embed(table, rows), lesson)
        done = (step + 0.5) / len(batches)
        pace = min(done / _WARM_UP, 1 - done)
        adam.step(slopes, pace * _RATE)
        _step_rows(stepped, rows, by_vectors, pace * _EMBEDDING_RATE)
    if not batches:
        # With no evidence for either order, the search keeps the source's.
        network.output[:] = 0
    return table, network
