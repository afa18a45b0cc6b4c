"""An n-gram language model in the search. Its state is the automaton's: one integer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, lean_kernel
from smtflow.decode.features.base import Move, SearchFeature, scores_moves
from smtflow.decode.options import Options
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import EMPTY_STATE, Automaton, NgramModel, advance


class LanguageModelScorer(NamedTuple):
    automaton: Automaton
    words: np.ndarray
    """The options' words, as the model numbers them."""
    offsets: np.ndarray


@inner
def _read_option(scorer: LanguageModelScorer, option: int, state: int) -> tuple[float, int]:
    total = 0.0
    for position in range(scorer.offsets[option], scorer.offsets[option + 1]):
        log_probability, state = advance(scorer.automaton, state, scorer.words[position])
        total += log_probability
    return total, state


@scores_moves(LanguageModelScorer, state_size=1, width=1)
def _score(
    scorer: LanguageModelScorer, move: Move, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    total, state = _read_option(scorer, move.option, before[0])
    if move.is_last:
        total += advance(scorer.automaton, state, scorer.automaton.end_word)[0]
    values[0], after[0] = total, state


@lean_kernel
def _score_without_context(scorer: LanguageModelScorer, values: np.ndarray) -> None:
    for option in range(len(values)):
        values[option, 0] = _read_option(scorer, option, np.int64(EMPTY_STATE))[0]  # type: ignore[arg-type]


@dataclass
class LanguageModel(SearchFeature):
    model: NgramModel | ClassModel
    name: str = "LM0"
    initial_weights: Sequence[float] = (0.4,)

    def __post_init__(self) -> None:
        self.start_state = (self.model.automaton().begin_state,)

    def estimate(self, options: Options) -> np.ndarray:
        values = np.empty((len(options), 1), np.float32)
        _score_without_context(self.scorer(options), values)
        return values

    def scorer(self, options: Options) -> LanguageModelScorer:
        targets = options.targets
        words = self.model.word_ids(targets.vocab)[targets.sentences.values]
        return LanguageModelScorer(self.model.automaton(), words, targets.sentences.offsets)
