"""The network's sparse parts, and its optimisers. Widths are multiples of `LANES`; matrices come flat."""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.simd import LANES, add, lane_sum, load, multiply_add, spread, store

_UNLISTED_LOGIT = -60.0
_NEGLIGIBLE_ERROR = 0.003
_MOMENTUM, _MEMORY = np.float32(0.9), np.float32(0.99)


class Rows(NamedTuple):
    """A matrix of which each batch touches a few rows."""

    values: np.ndarray
    width: int


class RowGradients(NamedTuple):
    values: np.ndarray
    touched: np.ndarray
    squares: np.ndarray
    """[rows, 2]: a decaying sum of each row's mean squared gradient, and of its weights."""


class Lists(NamedTuple):
    offsets: np.ndarray
    words: np.ndarray
    logits: np.ndarray
    sources: np.ndarray
    """For each step of the batch."""


@inner
def _add_scaled(
    target: np.ndarray, start: int, source: np.ndarray, origin: int, scale: float, width: int
) -> None:
    for k in range(0, width, LANES):
        store(
            target, start + k, multiply_add(load(source, origin + k), spread(scale), load(target, start + k))
        )


@inner
def _dot(left: np.ndarray, start: int, right: np.ndarray, origin: int, width: int) -> float:
    total = spread(0)
    for k in range(0, width, LANES):
        total = multiply_add(load(left, start + k), load(right, origin + k), total)
    return lane_sum(total)


@kernel
def embed(embeddings: Rows, pieces: np.ndarray, ids: np.ndarray, inputs: np.ndarray) -> None:
    values, width = embeddings
    for slot in range(len(ids)):
        first, second, third = (
            pieces[ids[slot], 0] * width,
            pieces[ids[slot], 1] * width,
            pieces[ids[slot], 2] * width,
        )
        for k in range(0, width, LANES):
            store(
                inputs,
                slot * width + k,
                add(add(load(values, first + k), load(values, second + k)), load(values, third + k)),
            )


@kernel
def embed_backward(
    gradients: RowGradients, width: int, pieces: np.ndarray, ids: np.ndarray, errors: np.ndarray
) -> None:
    for slot in range(len(ids)):
        for piece in range(pieces.shape[1]):
            row = pieces[ids[slot], piece]
            gradients.touched[row] = True
            _add_scaled(gradients.values, row * width, errors, slot * width, 1.0, width)


@kernel
def list_logits(listed: Rows, lists: Lists, hidden: np.ndarray, logits: np.ndarray) -> None:
    values, width = listed
    for step in range(len(logits)):
        start, end = lists.offsets[lists.sources[step]], lists.offsets[lists.sources[step] + 1]
        for slot in range(logits.shape[1]):
            logits[step, slot] = _UNLISTED_LOGIT
        for entry in range(start, end):
            product = _dot(hidden, step * width, values, lists.words[entry] * width, width)
            logits[step, entry - start] = lists.logits[entry] + product


@kernel
def list_backward(
    listed: Rows, gradients: RowGradients, lists: Lists, hidden: tuple, errors: np.ndarray
) -> None:
    """`hidden` is the activations, and their errors, which this adds to."""
    values, width = listed
    for step in range(len(errors)):
        start, end = lists.offsets[lists.sources[step]], lists.offsets[lists.sources[step] + 1]
        for entry in range(start, end):
            error, word = errors[step, entry - start], lists.words[entry]
            if abs(error) > _NEGLIGIBLE_ERROR:
                gradients.touched[word] = True
                _add_scaled(hidden[1], step * width, values, word * width, error, width)
                _add_scaled(gradients.values, word * width, hidden[0], step * width, error, width)


@kernel
def step_rows(rows: Rows, gradients: RowGradients, rate: float) -> None:
    """RMSProp with one scale for each row, over the rows that were touched. Clears the gradients."""
    values, width = rows
    for row in range(len(gradients.touched)):
        if gradients.touched[row]:
            gradients.touched[row], squares, start = False, gradients.squares[row], row * width
            squares[0] = (
                _MEMORY * squares[0] + _dot(gradients.values, start, gradients.values, start, width) / width
            )
            squares[1] = _MEMORY * squares[1] + 1
            _add_scaled(
                values, start, gradients.values, start, -rate / np.sqrt(squares[0] / squares[1] + 1e-8), width
            )
            for k in range(start, start + width, LANES):
                store(gradients.values, k, spread(0))


@kernel
def step_adam(
    weights: np.ndarray,
    gradient: np.ndarray,
    means: np.ndarray,
    squares: np.ndarray,
    rate: float,
    kept: float,
) -> None:
    """Adam, with the share `kept` of each weight left after decay."""
    one, step, decay = np.float32(1), np.float32(rate), np.float32(kept)
    for k in range(len(weights)):
        means[k] = _MOMENTUM * means[k] + (one - _MOMENTUM) * gradient[k]
        squares[k] = _MEMORY * squares[k] + (one - _MEMORY) * gradient[k] * gradient[k]
        weights[k] = decay * weights[k] - step * means[k] / (np.sqrt(squares[k]) + np.float32(1e-6))
