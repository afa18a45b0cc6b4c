"""Hierarchical reordering (Galley and Manning 2008): orientation to a block of phrases, not just to one.

Looking back, the block is the run of covered words around the previous phrase (Cherry, Moore and Quirk
2012). Whenever a derivation's order can be built by joining neighbours, that gives the orientations of a
shift-reduce parser, and it needs no stack in the state. Looking ahead, the block is not known yet, so an
orientation holds as long as the word on that side of the phrase is still open.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner
from smtflow.decode.coverage import span_bits
from smtflow.decode.features.base import Move, SearchFeature, scores_moves
from smtflow.decode.features.reordering import (
    JUMP_VALUES,
    NO_PHRASE,
    ReorderingScorer,
    reordering_scorer,
    set_orientations,
)
from smtflow.decode.options import Options
from smtflow.phrases.table import DISCONTINUOUS, MONOTONE, ORIENTATIONS, SWAP

_IS_OPEN_ON_THE_LEFT, _PREVIOUS_SCORES = range(2)


class HierarchicalScorer(NamedTuple):
    scores: ReorderingScorer


@inner
def _was_covered(move: Move, start: int, end: int) -> bool:
    start = max(start, move.window_start)
    return end <= start or not span_bits(move.window_start, start, end - start) & ~move.window


@scores_moves(HierarchicalScorer, state_size=2, width=2 * ORIENTATIONS)
def _score(
    scorer: HierarchicalScorer, move: Move, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    if move.start >= move.previous_end:
        back = MONOTONE if _was_covered(move, move.previous_end, move.start) else DISCONTINUOUS
        ahead = DISCONTINUOUS if _was_covered(move, move.previous_end, move.previous_end + 1) else MONOTONE
    else:
        back = SWAP if _was_covered(move, move.end, move.previous_end) else DISCONTINUOUS
        ahead = SWAP if before[_IS_OPEN_ON_THE_LEFT] else DISCONTINUOUS
    set_orientations(scorer.scores, move.option, before[_PREVIOUS_SCORES], (back, ahead), values)
    after[_IS_OPEN_ON_THE_LEFT] = not _was_covered(move, move.start - 1, move.start)
    after[_PREVIOUS_SCORES] = scorer.scores.to_next_rows[move.option]


@dataclass
class HierarchicalReordering(SearchFeature):
    name: str = "HierarchicalReordering0"
    is_cheap = True
    initial_weights = (0.2, 0.1, 0.15, 0.2, 0.1, 0.2)
    jump_values = JUMP_VALUES
    start_state = (0, NO_PHRASE)

    def scorer(self, options: Options) -> HierarchicalScorer:
        assert options.table.hierarchical is not None
        return HierarchicalScorer(reordering_scorer(options.gather(options.table.hierarchical)))
