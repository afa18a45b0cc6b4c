"""Moses's `OpSequenceModel`: our operations, found by their names, with its five values.

log10 probability
gap width    for each unit with a source word, how far it starts past the first open word
gaps         the jumps that leave a gap
open gaps    for each source word, the gaps that wait once it is covered
deletions    source words without a link
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from smtflow.core.sequences import SequenceSet
from smtflow.core.vocab import Vocab
from smtflow.decode.features.base import Move, scores_moves
from smtflow.decode.features.operation_sequence import (
    OperationFeature,
    OperationScorer,
    count_gaps,
    read_operations,
)
from smtflow.decode.options import Options
from smtflow.lm.arpa import LOG_TEN
from smtflow.lm.model import NgramModel
from smtflow.phrases.operation_names import FIXED_NAMES, unit_names
from smtflow.phrases.units import NO_UNIT, NO_WORD, cut_into_units

_LOG_PROBABILITY, _GAP_WIDTH, _GAPS, _OPEN_GAPS, _DELETIONS = range(5)


class MosesOperationScorer(NamedTuple):
    operations: OperationScorer
    begins_unit: np.ndarray
    """bool [steps]"""


@scores_moves(MosesOperationScorer, state_size=2, width=5)
def _score(
    scorer: MosesOperationScorer, move: Move, before: np.ndarray, after: np.ndarray, values: np.ndarray
) -> None:
    steps, window, width, open_gaps = scorer.operations.steps, move.window, 0, 0
    for step in range(steps.offsets[move.option], steps.offsets[move.option + 1]):
        if steps.positions[step] != NO_WORD:
            to = move.start - move.window_start + steps.positions[step]
            if scorer.begins_unit[step]:
                width += to - trailing_zeros(~window)
            window |= 1 << to
            # The open words just after this one become a gap only when a jump leaves them.
            ahead = window >> to >> 1
            open_gaps += count_gaps(window) - (ahead != 0 and not ahead & 1)
    log_probability, values[_GAPS] = read_operations(scorer.operations, move, before, after)
    values[_LOG_PROBABILITY], values[_GAP_WIDTH] = log_probability / LOG_TEN, width
    values[_OPEN_GAPS], values[_DELETIONS] = open_gaps, scorer.operations.unlinked[move.option, 0]


def _word_ids(ngrams: NgramModel, names: list[str]) -> np.ndarray:
    vocab, ids = Vocab.build(names)
    return ngrams.word_ids(vocab)[ids.values]


class MosesOperations(OperationFeature):
    initial_weights = (0.6, 0.0, 0.3, 0.0, 0.1)

    def __init__(self, ngrams: NgramModel, name: str) -> None:
        super().__init__(ngrams, _word_ids(ngrams, FIXED_NAMES), name)

    def scorer(self, options: Options) -> MosesOperationScorer:
        sources, targets = options.sources, options.targets
        steps, units = cut_into_units(sources.sentences, targets.sentences, options.links)
        distinct, numbers = SequenceSet.from_rows(units)
        ids = _word_ids(self.ngrams, unit_names(distinct.rows, sources.vocab.words, targets.vocab.words))
        return MosesOperationScorer(self._scorer(options, steps, units, ids[numbers]), steps.units != NO_UNIT)
