"""The operation sequence model in the search (Durrani and others 2013).

An option's units are known from its links. The jumps before and between them follow from the coverage, so
the state is only the n-gram model's and the position after the source word covered last.
The values are the log probability, and the numbers of gaps left, of source words dropped and of target
words inserted.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from smtflow.core.jit import inner, lean_kernel
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.decode.features.base import Move, SearchFeature, scores_moves
from smtflow.decode.options import Options
from smtflow.lm.model import EMPTY_STATE, Automaton, advance
from smtflow.phrases.operations import CONTINUE, GAP, IDENTICAL, NOTHING, OperationModel, jump
from smtflow.phrases.units import NO_UNIT, NO_WORD, Steps, cut_into_units

_HISTORY, _POSITION = range(2)
_LOG_PROBABILITY, _GAPS, _DROPPED, _INSERTED = range(4)


class OperationScorer(NamedTuple):
    automaton: Automaton
    word_ids: np.ndarray
    steps: Steps
    """A row for each option, with units as the n-gram model numbers them."""
    unlinked: np.ndarray
    """[options, 2]: source and target words."""


@inner
def _jump_in_window(window: int, at: int, to: int) -> tuple[int, int, int]:
    """Positions count from the window's start, before which all is covered."""
    gap_ends, gaps = (window >> to) & ~(window >> to << 1), 0
    while gap_ends:
        gap_ends &= gap_ends - 1
        gaps += 1
    is_open, is_inside = at >= 0 and not (window >> at) & 1, to > 0 and not (window >> (to - 1)) & 1
    return jump(at, to, 64 - leading_zeros(window), is_open, gaps, is_inside)


@scores_moves(OperationScorer, state_size=2, width=4)
def _score(
    scorer: OperationScorer, move: Move, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    steps, window = scorer.steps, move.window
    state, at, total, gaps = before[_HISTORY], before[_POSITION] - move.window_start, 0.0, 0
    for step in range(steps.offsets[move.option], steps.offsets[move.option + 1]):
        word = steps.units[step]
        if steps.positions[step] != NO_WORD:
            to = move.start - move.window_start + steps.positions[step]
            if to != at:
                for operation in _jump_in_window(window, at, to):
                    if operation != NOTHING:
                        log_probability, state = advance(scorer.automaton, state, scorer.word_ids[operation])
                        total, gaps = total + log_probability, gaps + (operation == GAP)
                word = scorer.word_ids[CONTINUE] if word == NO_UNIT else word
            window, at = window | 1 << to, to + 1
        if word != NO_UNIT:
            log_probability, state = advance(scorer.automaton, state, word)
            total += log_probability
    if move.is_last:
        total += advance(scorer.automaton, state, scorer.automaton.end_word)[0]
    after[_HISTORY], after[_POSITION] = state, move.window_start + at
    values[_LOG_PROBABILITY], values[_GAPS] = total, gaps
    values[_DROPPED], values[_INSERTED] = scorer.unlinked[move.option, 0], scorer.unlinked[move.option, 1]


@lean_kernel
def _score_without_context(
    scorer: OperationScorer, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    for option in range(len(values)):
        _score(scorer, Move(option, 0, 0, 0, 0, False, 0, 0), before, after, values[option])


def _count_unlinked(steps: Steps, units: Ragged) -> np.ndarray:
    is_alone = np.append(units.lengths == 1, False)[steps.units]
    sides = (is_alone & (steps.positions != NO_WORD), steps.positions == NO_WORD)
    return np.column_stack([np.diff(offsets_of(side)[steps.offsets]) for side in sides]).astype(np.float32)


@dataclass
class OperationSequence(SearchFeature):
    model: OperationModel
    name: str = "OperationSequence0"
    initial_weights = (0.26, 0.3, 0.1, 0.1)

    def __post_init__(self) -> None:
        self.start_state = (self.model.ngrams.automaton().begin_state, 0)

    def estimate(self, options: Options) -> np.ndarray:
        values = np.empty((len(options), len(self.initial_weights)), np.float32)
        _score_without_context(
            self.scorer(options), np.array([EMPTY_STATE, 0]), np.empty(2, np.int64), values
        )
        return values

    def scorer(self, options: Options) -> OperationScorer:
        model = self.model
        sides = options.sources.in_vocab(model.source_vocab), options.targets.in_vocab(model.target_vocab)
        steps, units = cut_into_units(*sides, options.links)
        words = np.append(model.unit_ids(units), NO_UNIT).astype(np.int32)[steps.units]
        is_copied = np.repeat(options.entries < 0, np.diff(steps.offsets))
        words[is_copied & (words != NO_UNIT)] = model.word_ids[IDENTICAL]
        unlinked = _count_unlinked(steps, units)
        return OperationScorer(
            model.ngrams.automaton(), model.word_ids, steps._replace(units=words), unlinked
        )
