"""The state of training and, after the last round, the trained aligner."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from smtflow.align.hmm.model import Hmm
from smtflow.align.schedule import Round, schedule
from smtflow.core.ragged import Ragged
from smtflow.core.vocab import Vocab
from smtflow.settings.align import AlignSettings


class Likelihood(TypedDict):
    """Of one side given the other, under the parameters that the iteration began with."""

    model: str
    direction: str
    iteration: int
    log_likelihood: float
    perplexity: float


@dataclass(frozen=True, eq=False)
class Direction:
    """The parameters by which one side's words are generated from the other's, the given words."""

    given: Ragged
    """For each generated word, the given words that it shares a sentence pair with, ascending."""
    translation: np.ndarray
    """float32, beside `given.values`: t(word | given word)."""
    null_translation: np.ndarray
    """float32 [words]: t(word | null)."""
    frequencies: np.ndarray
    """float32 [words]: each word's share of the training text."""
    tension: float
    position_starts: np.ndarray
    """int64 [given length, length]: where a pair of lengths starts in `position_counts`, or `ABSENT`."""
    position_counts: np.ndarray
    """float32: for each pair of lengths, the expected links as [position, given position]."""


@dataclass(frozen=True, eq=False)
class Aligner:
    settings: AlignSettings
    source_vocab: Vocab
    target_vocab: Vocab
    forward: Direction
    """Generates the target from the source, so each target word has at most one link."""
    reverse: Direction
    hmm: Hmm | None
    """If the settings name it. Once it has started, the tables above keep only their likely pairs."""
    rounds_done: int
    likelihoods: list[Likelihood]

    @property
    def next_round(self) -> Round:
        return schedule(self.settings)[self.rounds_done]
