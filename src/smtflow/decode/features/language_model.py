"""An n-gram language model in the search. Its state is the automaton's: one integer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.core.simd import LANES, load, store
from smtflow.decode.features.base import Move, NgramFeature, scores_moves
from smtflow.decode.features.ngram_reader import READING, read_all
from smtflow.decode.options import Options
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import EMPTY_STATE, NgramModel


class LanguageModelScorer(NamedTuple):
    words: np.ndarray
    """The options' words, as the model numbers them, and `LANES` spare ones."""
    offsets: np.ndarray
    end_word: int


@scores_moves(LanguageModelScorer, state_size=1, width=1, spells=True)
def _spell(
    scorer: LanguageModelScorer,
    move: Move,
    before: np.ndarray,
    after: np.ndarray,
    values: np.ndarray,
    words: np.ndarray,
) -> int:
    start = scorer.offsets[move.option]
    count = scorer.offsets[move.option + 1] - start
    # Whole lanes are copied, since the end of a loop over words could not be predicted.
    for done in range(0, count, LANES):
        store(words, done, load(scorer.words, start + done))
    words[count] = scorer.end_word
    return count + move.is_last


@dataclass
class LanguageModel(NgramFeature):
    model: NgramModel | ClassModel
    name: str = "LM0"
    initial_weights: Sequence[float] = (0.4,)

    def __post_init__(self) -> None:
        self.automaton = self.model.automaton()
        self.start_state = (self.automaton.begin_state,)

    def estimate(self, options: Options) -> np.ndarray:
        words, offsets, _ = self.scorer(options)
        readings = np.empty(len(options), READING)
        readings["start"], readings["end"], readings["state"] = offsets[:-1], offsets[1:], EMPTY_STATE
        return read_all(self.automaton, words, readings)[:, None]

    def scorer(self, options: Options) -> LanguageModelScorer:
        targets = options.targets
        ids = self.model.word_ids(targets.vocab).astype(np.int32, copy=False)
        words = np.pad(ids[targets.sentences.values], (0, LANES))
        return LanguageModelScorer(words, targets.sentences.offsets, self.automaton.end_word)

    def most_words(self, scorer: LanguageModelScorer) -> int:
        return int(np.diff(scorer.offsets).max(initial=0)) + LANES
