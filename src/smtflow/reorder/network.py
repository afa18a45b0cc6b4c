"""The network that judges pairs of words: summed embeddings, residual LSTM layers, and the pair layer."""

from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from smtflow.reorder.lstm import States, run_backward, run_forward
from smtflow.reorder.pairs import ROLES, Lesson, PairLayer, add_pair_slopes, new_row, score_pairs

# The kernels need the units to be multiples of 32.
UNITS = 32
PAIR_UNITS = 32
LAYERS = 2


class _Pass(NamedTuple):
    inputs: list[np.ndarray]
    """Of each LSTM layer, and last of the pair layer."""
    states: list[States]
    pairs: PairLayer


@dataclass(frozen=True, eq=False)
class Network:
    """All float32. A token's vector has twice as many numbers as an LSTM has units."""

    entering: np.ndarray
    """[layers, width, 2 directions * 4 gates * units]"""
    biases: np.ndarray
    recurrent: np.ndarray
    """[layers, 2, units, 4 * units]"""
    roles: np.ndarray
    """[width, ROLES * pair units]"""
    distances: np.ndarray
    output: np.ndarray

    @classmethod
    def at_random(cls, span: int, random: np.random.Generator) -> Self:
        def drawn(inputs: int, *shape: int) -> np.ndarray:
            return random.standard_normal(shape, np.float32) * np.float32(inputs**-0.5)

        width = 2 * UNITS
        biases = np.zeros((LAYERS, 2, 4, UNITS), np.float32)
        biases[:, :, 1] = 0.5
        return cls(
            drawn(2 * width, LAYERS, width, 8 * UNITS),
            biases.reshape(LAYERS, -1),
            drawn(4 * UNITS, LAYERS, 2, UNITS, 4 * UNITS),
            drawn(width, width, ROLES * PAIR_UNITS),
            np.zeros((span, PAIR_UNITS), np.float32),
            # Half the units vote each way. From zero, all would learn to vote for the commoner answer.
            np.resize(np.array([1, -1], np.float32), PAIR_UNITS) * np.float32(PAIR_UNITS**-0.5),
        )

    @property
    def arrays(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)]

    def _run(self, vectors: np.ndarray, offsets: np.ndarray) -> _Pass:
        tokens, units = len(vectors), self.recurrent.shape[2]
        inputs, layers = [vectors], []
        for entering, biases, recurrent in zip(self.entering, self.biases, self.recurrent, strict=True):
            gates = inputs[-1] @ entering
            gates += biases
            states = States(gates.reshape(tokens, 2, 4 * units), *np.zeros((4, tokens, 2, units), np.float32))
            run_forward(states, recurrent, offsets)
            layers.append(states)
            inputs.append(inputs[-1] + states.outputs.reshape(vectors.shape))
        roles = (inputs[-1] @ self.roles).reshape(tokens, ROLES, len(self.output))
        return _Pass(inputs, layers, PairLayer(roles, self.distances, self.output))

    def log_odds(self, vectors: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """[tokens, span]: that a token and the one so far after it change places; 0 if there is none."""
        pairs = self._run(vectors, offsets).pairs
        log_odds = np.zeros((len(vectors), len(self.distances)), np.float32)
        score_pairs(pairs, new_row(pairs), offsets, log_odds)
        return log_odds

    def slopes(self, vectors: np.ndarray, lesson: Lesson) -> tuple[Self, np.ndarray]:
        """The gradient of the loss by the weights, and by the tokens' vectors."""
        inputs, layers, pairs = self._run(vectors, lesson.offsets)
        slopes = type(self)(*map(np.zeros_like, self.arrays))
        by_pairs = PairLayer(np.zeros_like(pairs.roles), slopes.distances, slopes.output)
        add_pair_slopes(pairs, new_row(pairs), lesson, by_pairs, np.empty(len(self.distances), np.float32))
        by_roles = by_pairs.roles.reshape(len(vectors), -1)
        slopes.roles[:] = inputs[-1].T @ by_roles
        errors = by_roles @ self.roles.T
        for layer, states in reversed(list(enumerate(layers))):
            transposed = np.ascontiguousarray(self.recurrent[layer].transpose(0, 2, 1))
            carried = np.zeros((2, len(lesson.offsets) - 1, states.cells.shape[2]), np.float32)
            run_backward(
                states, transposed, lesson.offsets, errors.reshape(states.cells.shape).copy(), carried
            )
            by_gates = states.gates.reshape(len(vectors), -1)
            slopes.entering[layer] = inputs[layer].T @ by_gates
            slopes.biases[layer] = by_gates.sum(axis=0)
            for side in range(2):
                slopes.recurrent[layer, side] = states.earlier_outputs[:, side].T @ states.gates[:, side]
            errors += by_gates @ self.entering[layer].T
        return slopes, errors
