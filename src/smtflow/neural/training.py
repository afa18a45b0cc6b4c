"""Training one network by minibatch gradient descent on the log probability of words and jumps.

The dense layers use Adam with weight decay, and the rows of the two large tables RMSProp. The rates rise
briefly and then fall to zero.
"""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smtflow.core.parallel import with_progress
from smtflow.neural.contexts import JUMPS
from smtflow.neural.kernels import RowGradients, embed_backward, list_backward, step_adam, step_rows
from smtflow.neural.network import DENSE_OUTCOMES, SLOTS, Examples, Network, as_rows
from smtflow.neural.shortlist import HEAD_START, Outcomes, Shortlist
from smtflow.settings.neural import NeuralSettings

BATCH = 256
DROPOUT = 0.25
DENSE_RATE, EMBEDDING_RATE, LISTED_RATE, WEIGHT_DECAY = 0.005, 0.008, 0.0015, 0.3

_WARM_UP = 50
_EMBEDDING_SPREAD = 0.08
# Drawing a new mask for each batch would cost as much as a layer, so batches take runs of one long mask.
_MASK_ROWS = 4096

_log = logging.getLogger(__name__)


class Sizes(NamedTuple):
    embeddings: int
    source_ranks: int
    target_ranks: int


class Gradients:
    """Of the summed loss of a batch. Those of the large tables add up until a step clears them."""

    def __init__(self, network: Network) -> None:
        def of_rows(matrix: np.ndarray) -> RowGradients:
            rows = len(matrix)
            return RowGradients(
                np.zeros(matrix.size, np.float32), np.zeros(rows, bool), np.zeros((rows, 2), np.float32)
            )

        self._network = network
        self.embeddings, self.listed = of_rows(network.embeddings), of_rows(network.listed_weights)

    def add(
        self, examples: Examples, own: Outcomes, rows: np.ndarray, dropout: np.ndarray
    ) -> list[np.ndarray]:
        """Returns the gradients of `dense_layers`."""
        network, batch = self._network, np.arange(len(rows))
        embedded, hidden, words, jumps = network.forward(examples, rows, dropout, own)
        words[batch, own.outcomes[rows]] -= 1
        jumps[batch, examples.jumps[rows]] -= 1
        output_errors = np.concatenate((words[:, :DENSE_OUTCOMES], jumps), axis=1)
        errors = output_errors @ network.output_weights.T
        lists, listed_errors = network.lists(examples.sources[rows]), words[:, DENSE_OUTCOMES:].copy()
        list_backward(
            as_rows(network.listed_weights),
            self.listed,
            lists,
            (hidden.ravel(), errors.ravel()),
            listed_errors,
        )
        errors *= dropout
        errors *= hidden > 0
        input_errors, width = errors @ network.hidden_weights.T, network.embeddings.shape[1]
        embed_backward(
            self.embeddings, width, examples.pieces, examples.inputs[rows].ravel(), input_errors.ravel()
        )
        return [embedded.T @ errors, errors.sum(axis=0), hidden.T @ output_errors, output_errors.sum(axis=0)]


def dense_layers(network: Network) -> list[np.ndarray]:
    return [network.hidden_weights, network.hidden_biases, network.output_weights, network.output_biases]


def initial_network(
    examples: Examples, sizes: Sizes, settings: NeuralSettings, chance: np.random.Generator
) -> tuple[Network, Outcomes]:
    """It starts out as the counts alone would predict. Also returns the examples' outcomes."""
    shortlist = Shortlist.count(examples.sources, examples.words, sizes[1:])
    own = shortlist.outcomes(examples.sources, examples.words, were_counted=True)
    shares = (np.bincount(own.outcomes, minlength=DENSE_OUTCOMES)[:DENSE_OUTCOMES] + 1) / (
        len(own.outcomes) + 1
    )
    inputs, hidden = SLOTS * settings.embedding_size, settings.hidden_size
    network = Network(
        shortlist,
        chance.standard_normal((sizes.embeddings, settings.embedding_size), np.float32) * _EMBEDDING_SPREAD,
        chance.standard_normal((inputs, hidden), np.float32) / inputs**0.5,
        np.zeros(hidden, np.float32),
        np.zeros((hidden, DENSE_OUTCOMES + JUMPS), np.float32),
        np.append(np.log(shares) + HEAD_START, np.zeros(JUMPS)).astype(np.float32),
        np.zeros((sizes.target_ranks, hidden), np.float32),
    )
    return network, own


def _batches(count: int, steps: int, chance: np.random.Generator) -> Iterator[np.ndarray]:
    order = np.empty(0, np.int64)
    for _ in range(steps):
        while len(order) < BATCH:
            order = np.append(order, chance.permutation(count))
        yield order[:BATCH]
        order = order[BATCH:]


def train_network(
    examples: Examples, sizes: Sizes, settings: NeuralSettings, chance: np.random.Generator
) -> Network:
    network, own = initial_network(examples, sizes, settings, chance)
    count = len(examples.words)
    steps = -(-min(settings.epochs * count, settings.max_words) // BATCH)
    _log.info("training a joint model on %s words, in %s batches", f"{count:,}", f"{steps:,}")
    gradients, layers = Gradients(network), [layer.ravel() for layer in dense_layers(network)]
    moments = [np.zeros((2, len(layer)), np.float32) for layer in layers]
    masks = (chance.random((_MASK_ROWS + BATCH, settings.hidden_size)) > DROPOUT) / np.float32(1 - DROPOUT)
    for step, rows in enumerate(with_progress(_batches(count, steps, chance), steps, "joint model")):
        dense = gradients.add(examples, own, rows, masks[chance.integers(_MASK_ROWS) :][:BATCH])
        pace = min((step + 1) / _WARM_UP, 1 - step / steps)
        for layer, gradient, (means, squares) in zip(layers, dense, moments, strict=True):
            step_adam(
                layer,
                gradient.ravel(),
                means,
                squares,
                pace * DENSE_RATE,
                1 - pace * DENSE_RATE * WEIGHT_DECAY,
            )
        step_rows(as_rows(network.embeddings), gradients.embeddings, pace * EMBEDDING_RATE)
        step_rows(as_rows(network.listed_weights), gradients.listed, pace * LISTED_RATE)
    return network
