"""The operation sequence model in the search (Durrani and others 2013).

An option's units are known from its links. The jumps before and between them follow from the coverage, so
the state is only the n-gram model's and the position after the source word covered last.
The values are the log probability, and the numbers of jumps that leave a gap, of source words dropped and of
target words inserted. As in Moses, the end of the sentence is not scored.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from smtflow.core.jit import inner, lean_kernel
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.decode.features.base import Move, SearchFeature, score_move, scores_moves
from smtflow.decode.options import Options
from smtflow.lm.model import EMPTY_STATE, Automaton, NgramModel, advance
from smtflow.phrases.operations import CONTINUE, GAP, IDENTICAL, NOTHING, OperationModel, jump
from smtflow.phrases.units import NO_UNIT, NO_WORD, Steps, cut_into_units

_HISTORY, _POSITION = range(2)
_LOG_PROBABILITY, _GAPS, _DROPPED, _INSERTED = range(4)


class OperationScorer(NamedTuple):
    automaton: Automaton
    word_ids: np.ndarray
    steps: Steps
    """A row for each option, with each step's operation in `units`, as the n-gram model numbers it."""
    unlinked: np.ndarray
    """[options, 2]: source and target words."""


@inner
def count_gaps(window: int) -> int:
    """The runs of open words that end before a covered one."""
    gap_ends, gaps = window & ~(window << 1 | 1), 0
    while gap_ends:
        gap_ends &= gap_ends - 1
        gaps += 1
    return gaps


@inner
def _jump_in_window(window: int, at: int, to: int) -> tuple[int, int, int, int]:
    """Positions count from the window's start, before which all is covered."""
    is_open, is_inside = at >= 0 and not (window >> at) & 1, to > 0 and not (window >> (to - 1)) & 1
    return jump(at, to, 64 - leading_zeros(window), is_open, count_gaps(window >> to), is_inside)


@inner
def read_operations(
    scorer: OperationScorer, move: Move, before: np.ndarray, after: np.ndarray
) -> tuple[float, int]:
    """Fill `after`. Returns the log probability, and how many jumps leave a gap."""
    steps, window = scorer.steps, move.window
    state, at, total, gaps = before[_HISTORY], before[_POSITION] - move.window_start, 0.0, 0
    for step in range(steps.offsets[move.option], steps.offsets[move.option + 1]):
        if steps.positions[step] != NO_WORD:
            to = move.start - move.window_start + steps.positions[step]
            if to != at:
                operations = _jump_in_window(window, at, to)
                gaps += operations[0] == GAP or operations[-1] == GAP
                for operation in operations:
                    if operation != NOTHING:
                        log_probability, state = advance(scorer.automaton, state, scorer.word_ids[operation])
                        total += log_probability
            window, at = window | 1 << to, to + 1
        log_probability, state = advance(scorer.automaton, state, steps.units[step])
        total += log_probability
    after[_HISTORY], after[_POSITION] = state, move.window_start + at
    return total, gaps


@scores_moves(OperationScorer, state_size=2, width=4)
def _score(
    scorer: OperationScorer, move: Move, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    values[_LOG_PROBABILITY], values[_GAPS] = read_operations(scorer, move, before, after)
    values[_DROPPED], values[_INSERTED] = scorer.unlinked[move.option, 0], scorer.unlinked[move.option, 1]


@lean_kernel
def _score_without_context(scorers: tuple, before: np.ndarray, after: np.ndarray, values: np.ndarray) -> None:
    for option in range(len(values)):
        score_move(scorers, Move(option, 0, 0, 0, 0, False, 0, 0), before, after, values[option])


def _count_unlinked(steps: Steps, units: Ragged) -> np.ndarray:
    is_alone = np.append(units.lengths == 1, False)[steps.units]
    sides = (is_alone & (steps.positions != NO_WORD), steps.positions == NO_WORD)
    return np.column_stack([np.diff(offsets_of(side)[steps.offsets]) for side in sides]).astype(np.float32)


class OperationFeature(SearchFeature):
    """What our feature shares with Moses's, which has other values and finds its units by name."""

    def __init__(self, ngrams: NgramModel, word_ids: np.ndarray, name: str) -> None:
        self.name, self.ngrams, self._word_ids = name, ngrams, word_ids
        self.start_state = (ngrams.automaton().begin_state, 0)

    def estimate(self, options: Options) -> np.ndarray:
        values = np.empty((len(options), len(self.initial_weights)), np.float32)
        before = np.array([EMPTY_STATE, 0])
        _score_without_context((self.scorer(options),), before, np.empty_like(before), values)
        return values

    def _scorer(self, options: Options, steps: Steps, units: Ragged, unit_ids: np.ndarray) -> OperationScorer:
        words = np.append(unit_ids, self._word_ids[CONTINUE]).astype(np.int32)[steps.units]
        is_copied = np.repeat(options.entries < 0, np.diff(steps.offsets))
        words[is_copied & (steps.units != NO_UNIT)] = self._word_ids[IDENTICAL]
        return OperationScorer(
            self.ngrams.automaton(),
            self._word_ids,
            steps._replace(units=words),
            _count_unlinked(steps, units),
        )


class OperationSequence(OperationFeature):
    name = "OperationSequence0"
    initial_weights = (0.26, 0.3, 0.1, 0.1)

    def __init__(self, model: OperationModel) -> None:
        super().__init__(model.ngrams, model.word_ids, self.name)
        self.model = model

    def scorer(self, options: Options) -> OperationScorer:
        model = self.model
        sides = options.sources.in_vocab(model.source_vocab), options.targets.in_vocab(model.target_vocab)
        steps, units = cut_into_units(*sides, options.links)
        return self._scorer(options, steps, units, model.unit_ids(units))
