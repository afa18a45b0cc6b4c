"""The operation sequence model in the search (Durrani and others 2013).

An option's units are known from its links. The jumps before and between them follow from the coverage, so
the state is only the n-gram model's and the position after the source word covered last.
The values are the log probability, and the numbers of jumps that leave a gap, of source words dropped and of
target words inserted. As in Moses, the end of the sentence is not scored.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.simd import count_bits
from smtflow.decode.features.base import Move, NgramFeature, scores_moves
from smtflow.decode.features.dispatch import score_move
from smtflow.decode.features.ngram_reader import READING, read_all
from smtflow.decode.options import Options
from smtflow.lm.model import EMPTY_STATE, NgramModel
from smtflow.phrases.operations import (
    CONTINUE,
    GAP,
    IDENTICAL,
    MOST_FOR_A_STEP,
    NOTHING,
    OperationModel,
    jump,
)
from smtflow.phrases.units import NO_UNIT, NO_WORD, Steps, cut_into_units

# The first state and the first value are the n-gram model's.
_POSITION = 1
_GAPS, _DROPPED, _INSERTED = range(1, 4)


class OperationScorer(NamedTuple):
    word_ids: np.ndarray
    steps: Steps
    """A row for each option, with each step's operation in `units`, as the n-gram model numbers it."""
    unlinked: np.ndarray
    """[options, 2]: source and target words."""


@inner
def count_gaps(window: int) -> int:
    """The runs of open words that end before a covered one."""
    return count_bits(window & ~(window << 1 | 1))


@inner
def _jump_in_window(window: int, at: int, to: int) -> tuple[int, int, int, int]:
    """Positions count from the window's start, before which all is covered."""
    is_open, is_inside = (at >= 0) & (window >> max(at, 0) & 1 == 0), (window << 1 | 1) >> to & 1 == 0
    return jump(at, to, 64 - leading_zeros(window), is_open, count_gaps(window >> to), is_inside)


@inner
def spell_operations(
    scorer: Any, move: Move, before: np.ndarray, after: np.ndarray, words: np.ndarray
) -> tuple[int, int]:
    """Returns the number of operations, and how many jumps leave a gap."""
    steps, window = scorer.steps, move.window
    at, count, gaps = before[_POSITION] - move.window_start, 0, 0
    for step in range(steps.offsets[move.option], steps.offsets[move.option + 1]):
        if steps.positions[step] != NO_WORD:
            to = move.start - move.window_start + steps.positions[step]
            if to != at:
                operations = _jump_in_window(window, at, to)
                gaps += (operations[0] == GAP) | (operations[-1] == GAP)
                for operation in operations:
                    words[count] = scorer.word_ids[max(operation, 0)]
                    count += operation != NOTHING
            window, at = window | 1 << to, to + 1
        words[count] = steps.units[step]
        count += 1
    after[_POSITION] = move.window_start + at
    return count, gaps


@scores_moves(OperationScorer, state_size=2, width=4, spells=True)
def _spell(
    scorer: OperationScorer,
    move: Move,
    before: np.ndarray,
    after: np.ndarray,
    values: np.ndarray,
    words: np.ndarray,
) -> int:
    count, values[_GAPS] = spell_operations(scorer, move, before, after, words)
    values[_DROPPED], values[_INSERTED] = scorer.unlinked[move.option, 0], scorer.unlinked[move.option, 1]
    return count


@kernel
def _spell_without_context(
    scorers: tuple,
    spares: tuple[np.ndarray, np.ndarray, np.ndarray],
    values: np.ndarray,
    words: np.ndarray,
    readings: np.ndarray,
) -> None:
    weights, before, after = spares
    written = 0
    for option in range(len(values)):
        move, script = Move(option, 0, 0, 0, 0, False, 0, 0), (words, written, readings, option)
        written = score_move(scorers, weights, move, (before, after), values[option], script)[1]


def _count_unlinked(steps: Steps, units: Ragged) -> np.ndarray:
    is_alone = np.append(units.lengths == 1, False)[steps.units]
    sides = (is_alone & (steps.positions != NO_WORD), steps.positions == NO_WORD)
    return np.column_stack([np.diff(offsets_of(side)[steps.offsets]) for side in sides]).astype(np.float32)


class OperationFeature(NgramFeature):
    """What our feature shares with Moses's, which has other values and finds its units by name."""

    def __init__(self, ngrams: NgramModel, word_ids: np.ndarray, name: str) -> None:
        self.name, self.ngrams, self._word_ids = name, ngrams, word_ids
        self.automaton = ngrams.automaton()
        self.start_state = (self.automaton.begin_state, 0)

    def estimate(self, options: Options) -> np.ndarray:
        scorer: Any = self.scorer(options)
        width = len(self.initial_weights)
        values, readings = np.empty((len(options), width), np.float32), np.empty((1, len(options)), READING)
        words = np.empty(MOST_FOR_A_STEP * len(scorer.steps.units), np.int32)
        spares = np.zeros(width), np.array([EMPTY_STATE, 0]), np.empty(2, np.int64)
        _spell_without_context((scorer,), spares, values, words, readings)
        values[:, 0] = read_all(self.automaton, words, readings[0])
        return values

    def most_words(self, scorer: Any) -> int:
        return MOST_FOR_A_STEP * int(np.diff(scorer.steps.offsets).max(initial=0))

    def _scorer(self, options: Options, steps: Steps, units: Ragged, unit_ids: np.ndarray) -> OperationScorer:
        words = np.append(unit_ids, self._word_ids[CONTINUE]).astype(np.int32)[steps.units]
        is_copied = np.repeat(options.entries < 0, np.diff(steps.offsets))
        words[is_copied & (steps.units != NO_UNIT)] = self._word_ids[IDENTICAL]
        return OperationScorer(self._word_ids, steps._replace(units=words), _count_unlinked(steps, units))


class OperationSequence(OperationFeature):
    name = "OperationSequence0"
    initial_weights = (0.26, 0.3, 0.1, 0.1)
    jump_values = ((-1.5, 0), (0.5, 0), (0, 0), (0, 0))

    def __init__(self, model: OperationModel) -> None:
        super().__init__(model.ngrams, model.word_ids, self.name)
        self.model = model

    def scorer(self, options: Options) -> OperationScorer:
        model = self.model
        sides = options.sources.in_vocab(model.source_vocab), options.targets.in_vocab(model.target_vocab)
        steps, units = cut_into_units(*sides, options.links)
        return self._scorer(options, steps, units, model.unit_ids(units))
