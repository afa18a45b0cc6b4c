"""Lexicalised reordering (Koehn et al. 2005): monotone, swap or discontinuous, seen from both phrases.

A move is scored by its own probability of that orientation to the previous phrase, and by the
previous phrase's probability of it to the next. As in Moses, the end of the sentence is not scored.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.sequences import SequenceSet
from smtflow.decode.features.base import Move, SearchFeature, scores_moves
from smtflow.decode.options import Options
from smtflow.phrases.table import DISCONTINUOUS, MONOTONE, ORIENTATIONS, SWAP

_PREVIOUS_START, _PREVIOUS_SCORES = range(2)
_NONE = -1


class ReorderingScorer(NamedTuple):
    to_previous: np.ndarray
    """[options, orientations]"""
    to_next: np.ndarray
    """[distinct rows, orientations]: phrases with equal scores share a row, and so recombine."""
    to_next_rows: np.ndarray


@scores_moves(ReorderingScorer, state_size=2, width=2 * ORIENTATIONS)
def _score(
    scorer: ReorderingScorer, move: Move, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    orientation = DISCONTINUOUS
    if move.start == move.previous_end:
        orientation = MONOTONE
    elif move.end == before[_PREVIOUS_START]:
        orientation = SWAP
    for column in range(2 * ORIENTATIONS):
        values[column] = 0.0
    values[orientation] = scorer.to_previous[move.option, orientation]
    if before[_PREVIOUS_SCORES] != _NONE:
        values[ORIENTATIONS + orientation] = scorer.to_next[before[_PREVIOUS_SCORES], orientation]
    # With nothing left untranslated before this phrase, no swap can follow it.
    after[_PREVIOUS_START] = move.start if move.first_gap < move.start else _NONE
    after[_PREVIOUS_SCORES] = scorer.to_next_rows[move.option]


@dataclass
class LexicalReordering(SearchFeature):
    name: str = "LexicalReordering0"
    is_cheap = True
    initial_weights = (0.4, 0.2, 0.3, 0.6, 0.3, 0.7)
    start_state = (_NONE, _NONE)

    def scorer(self, options: Options) -> ReorderingScorer:
        assert options.table.reordering is not None
        scores = options.gather(options.table.reordering)
        bits = scores[:, ORIENTATIONS:].flatten().view(np.int32)
        distinct, rows = SequenceSet.from_rows(Ragged(bits, ORIENTATIONS * np.arange(len(options) + 1)))
        to_next = distinct.rows.values.view(np.float32).reshape(-1, ORIENTATIONS)
        return ReorderingScorer(scores[:, :ORIENTATIONS].copy(), to_next, rows)
