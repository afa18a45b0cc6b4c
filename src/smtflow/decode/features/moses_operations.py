"""Moses's `OpSequenceModel`: our operations, found by their names, with its five values.

log10 probability
gap width    for each unit with a source word, how far it starts past the first open word
gaps         the jumps that leave a gap
open gaps    for each source word, the gaps that wait once it is covered
deletions    source words without a link
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from smtflow.core.sequences import SequenceSet
from smtflow.core.vocab import Vocab
from smtflow.decode.features.base import Move, scores_moves
from smtflow.decode.features.operation_sequence import (
    OperationFeature,
    count_gaps,
    spell_operations,
)
from smtflow.decode.options import Options
from smtflow.lm.arpa import LOG_TEN
from smtflow.lm.model import NgramModel
from smtflow.phrases.operation_names import FIXED_NAMES, unit_names
from smtflow.phrases.units import NO_UNIT, NO_WORD, Steps, cut_into_units

_GAP_WIDTH, _GAPS, _OPEN_GAPS, _DELETIONS = range(1, 5)


class MosesOperationScorer(NamedTuple):
    """An `OperationScorer`, and more."""

    word_ids: np.ndarray
    steps: Steps
    unlinked: np.ndarray
    begins_unit: np.ndarray
    """bool [steps]"""


@scores_moves(MosesOperationScorer, state_size=2, width=5, spells=True)
def _spell(
    scorer: MosesOperationScorer,
    move: Move,
    before: np.ndarray,
    after: np.ndarray,
    values: np.ndarray,
    words: np.ndarray,
) -> int:
    steps, window, width, open_gaps = scorer.steps, move.window, 0, 0
    for step in range(steps.offsets[move.option], steps.offsets[move.option + 1]):
        if steps.positions[step] != NO_WORD:
            to = move.start - move.window_start + steps.positions[step]
            if scorer.begins_unit[step]:
                width += to - trailing_zeros(~window)
            window |= 1 << to
            # The open words just after this one become a gap only when a jump leaves them.
            ahead = window >> to >> 1
            open_gaps += count_gaps(window) - (ahead != 0 and not ahead & 1)
    count, values[_GAPS] = spell_operations(scorer, move, before, after, words)
    values[_GAP_WIDTH], values[_OPEN_GAPS] = width, open_gaps
    values[_DELETIONS] = scorer.unlinked[move.option, 0]
    return count


def _word_ids(ngrams: NgramModel, names: list[str]) -> np.ndarray:
    vocab, ids = Vocab.build(names)
    return ngrams.word_ids(vocab)[ids.values]


def _in_base_ten(ngrams: NgramModel) -> NgramModel:
    unigrams, transitions, backoffs = (
        ngrams.unigrams.copy(),
        ngrams.transitions.copy(),
        ngrams.backoffs.copy(),
    )
    for logs in (unigrams["log_probability"], transitions["log_probability"], backoffs["log_weight"]):
        logs /= LOG_TEN
    return replace(ngrams, unigrams=unigrams, transitions=transitions, backoffs=backoffs)


class MosesOperations(OperationFeature):
    initial_weights = (0.6, 0.0, 0.3, 0.0, 0.1)
    jump_values = ((-1.5 / LOG_TEN, 0), (0, 0), (0.5, 0), (0, 0), (0, 0))

    def __init__(self, ngrams: NgramModel, name: str) -> None:
        super().__init__(_in_base_ten(ngrams), _word_ids(ngrams, FIXED_NAMES), name)

    def scorer(self, options: Options) -> MosesOperationScorer:
        sources, targets = options.sources, options.targets
        steps, units = cut_into_units(sources.sentences, targets.sentences, options.links)
        distinct, numbers = SequenceSet.from_rows(units)
        ids = _word_ids(self.ngrams, unit_names(distinct.rows, sources.vocab.words, targets.vocab.words))
        return MosesOperationScorer(
            *self._scorer(options, steps, units, ids[numbers]), steps.units != NO_UNIT
        )
