"""A feed-forward joint model of one reading direction (Devlin et al. 2014), with a second output for jumps.

hidden = relu(W · [embeddings of the source window, the target history and the last jump] + b)
p(word) = softmax over the shortlist,    p(next jump) = softmax over the jump classes
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.neural.contexts import JUMPS, Steps
from smtflow.neural.kernels import Lists, Rows, embed, list_logits
from smtflow.neural.shortlist import LISTED_WORDS, OTHER, Outcomes, Shortlist
from smtflow.neural.words import PIECES, Encoded

HISTORY, REACH = 4, 5
SLOTS = HISTORY + 2 * REACH + 2
DENSE_OUTCOMES = OTHER + 1


class Examples(NamedTuple):
    """Steps as the network reads them."""

    pieces: np.ndarray
    """int32 [inputs, PIECES]: the embedding rows of each input id: source words, target words, jumps."""
    inputs: np.ndarray
    """int32 [steps, SLOTS]"""
    sources: np.ndarray
    """The rank of the affiliated word."""
    words: np.ndarray
    """The rank of the word to predict."""
    jumps: np.ndarray

    @staticmethod
    def of(steps: Steps, source: Encoded, target: Encoded, embedding_counts: tuple[int, int]) -> "Examples":
        jumps = np.tile(np.arange(JUMPS)[:, None], PIECES) + sum(embedding_counts)
        pieces = np.concatenate((source.pieces, target.pieces + embedding_counts[0], jumps), dtype=np.int32)
        first_target, first_jump = len(source.pieces), len(pieces) - JUMPS
        inputs = np.column_stack((steps.window, steps.history + first_target, steps.arrivals + first_jump))
        return Examples(
            pieces, inputs, source.ranks[steps.window[:, REACH]], target.ranks[steps.words], steps.departures
        )


class Activations(NamedTuple):
    embedded: np.ndarray
    hidden: np.ndarray
    words: np.ndarray
    """The probabilities of the shortlist's outcomes."""
    jumps: np.ndarray


def as_rows(matrix: np.ndarray) -> Rows:
    return Rows(matrix.ravel(), matrix.shape[1])


def _softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    np.exp(shifted, out=shifted)
    shifted /= shifted.sum(axis=1, keepdims=True)
    return shifted


@dataclass(frozen=True, eq=False)
class Network:
    """All float32."""

    shortlist: Shortlist
    embeddings: np.ndarray
    hidden_weights: np.ndarray
    hidden_biases: np.ndarray
    output_weights: np.ndarray
    """[hidden, DENSE_OUTCOMES + JUMPS]"""
    output_biases: np.ndarray
    listed_weights: np.ndarray
    """[target ranks, hidden]"""

    def lists(self, sources: np.ndarray) -> Lists:
        return Lists(
            self.shortlist.words.offsets, self.shortlist.words.values, self.shortlist.logits, sources
        )

    def forward(
        self,
        examples: Examples,
        rows: np.ndarray,
        dropout: np.ndarray | None = None,
        own: Outcomes | None = None,
    ) -> Activations:
        """In training, `dropout` scales the hidden units, and `own` takes the rows' own counts out."""
        embedded = np.empty((len(rows), len(self.hidden_weights)), np.float32)
        embed(as_rows(self.embeddings), examples.pieces, examples.inputs[rows].ravel(), embedded.ravel())
        hidden = embedded @ self.hidden_weights
        hidden += self.hidden_biases
        np.maximum(hidden, 0, out=hidden)
        if dropout is not None:
            hidden *= dropout
        dense = hidden @ self.output_weights
        dense += self.output_biases
        listed = np.empty((len(rows), LISTED_WORDS), np.float32)
        list_logits(as_rows(self.listed_weights), self.lists(examples.sources[rows]), hidden.ravel(), listed)
        if own is not None:
            listed[np.arange(len(rows)), own.slots[rows]] += own.shifts[rows]
        words = np.concatenate((dense[:, :DENSE_OUTCOMES], listed), axis=1)
        return Activations(embedded, hidden, _softmax(words), _softmax(dense[:, DENSE_OUTCOMES:]))
