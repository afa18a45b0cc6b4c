"""Lexicalised reordering (Koehn et al. 2005): monotone, swap or discontinuous, seen from both phrases.

A move is scored by its own probability of that orientation to the previous phrase, and by the
previous phrase's probability of it to the next. As in Moses, the end of the sentence is not scored.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import SequenceSet
from smtflow.decode.features.base import Move, SearchFeature, scores_moves
from smtflow.decode.options import Options
from smtflow.phrases.table import DISCONTINUOUS, MONOTONE, ORIENTATIONS, SWAP

_PREVIOUS_START, _PREVIOUS_SCORES = range(2)
NO_PHRASE = -1
JUMP_VALUES = ((0.5, 0), (0, 0), (-1.2, 0)) * 2
"""A jump is scored as discontinuous instead of monotone."""


class ReorderingScorer(NamedTuple):
    to_previous: np.ndarray
    """[options, orientations]"""
    to_next: np.ndarray
    """[distinct rows, orientations]: phrases with equal scores share a row, and so recombine."""
    to_next_rows: np.ndarray


def reordering_scorer(scores: np.ndarray) -> ReorderingScorer:
    """From the six scores of each option."""
    bits = scores[:, ORIENTATIONS:].flatten().view(np.int32)
    distinct, rows = SequenceSet.from_rows(Ragged(bits, ORIENTATIONS * np.arange(len(scores) + 1)))
    to_next = distinct.rows.values.view(np.float32).reshape(-1, ORIENTATIONS)
    return ReorderingScorer(scores[:, :ORIENTATIONS].copy(), to_next, rows)


@inner
def set_orientations(
    scorer: ReorderingScorer, option: int, previous: int, orientations: tuple[int, int], values: np.ndarray
) -> None:
    """Score a move as `option` sees it looking back, and as the row `previous` sees it looking ahead."""
    back, ahead = orientations
    for column in range(2 * ORIENTATIONS):
        values[column] = 0.0
    values[back] = scorer.to_previous[option, back]
    if previous != NO_PHRASE:
        values[ORIENTATIONS + ahead] = scorer.to_next[previous, ahead]


@scores_moves(ReorderingScorer, state_size=2, width=2 * ORIENTATIONS)
def _score(
    scorer: ReorderingScorer, move: Move, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    orientation = DISCONTINUOUS
    if move.start == move.previous_end:
        orientation = MONOTONE
    elif move.end == before[_PREVIOUS_START]:
        orientation = SWAP
    set_orientations(scorer, move.option, before[_PREVIOUS_SCORES], (orientation, orientation), values)
    # With nothing left untranslated before this phrase, no swap can follow it.
    after[_PREVIOUS_START] = move.start if move.first_gap < move.start else NO_PHRASE
    after[_PREVIOUS_SCORES] = scorer.to_next_rows[move.option]


@dataclass
class LexicalReordering(SearchFeature):
    name: str = "LexicalReordering0"
    is_cheap = True
    initial_weights = (0.4, 0.2, 0.3, 0.6, 0.3, 0.7)
    jump_values = JUMP_VALUES
    start_state = (NO_PHRASE, NO_PHRASE)

    def scorer(self, options: Options) -> ReorderingScorer:
        assert options.table.reordering is not None
        return reordering_scorer(options.gather(options.table.reordering))
