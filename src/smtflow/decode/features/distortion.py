"""Distance-based reordering: minus the number of source words that each move jumps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.decode.features.base import Move, SearchFeature, scores_moves
from smtflow.decode.options import Options


class DistortionScorer(NamedTuple):
    cost_of_a_word: float


@scores_moves(DistortionScorer, state_size=0, width=1)
def _score(
    scorer: DistortionScorer, move: Move, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    values[0] = scorer.cost_of_a_word * abs(move.start - move.previous_end)


@dataclass
class Distortion(SearchFeature):
    name: str = "Distortion0"
    is_cheap = True
    initial_weights = (0.22,)
    jump_values = ((0, -1),)

    def scorer(self, options: Options) -> DistortionScorer:
        return DistortionScorer(-1.0)
