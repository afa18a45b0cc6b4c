"""The probability that a chosen translation reaches a given sentence chrF (after Blatz et al. 2004).

A sentence's inputs never depend on the other sentences. The total score is no input: the features per word
span it, and its level differs between the out-of-fold rerankers and the final one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.nbest import COPIED, SOURCE_END, SOURCE_START, TABLE_ENTRY, NBest
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.decide.calibration import Calibrated
from smtflow.tune.lists import below_best


def _characters(text: Text) -> np.ndarray:
    return np.array([len(line) + 1 for line in text.lines()])


def _length_inputs(sources: Text, targets: Text) -> np.ndarray:
    words, characters = sources.sentences.lengths + 1, _characters(sources)
    ratios = (targets.sentences.lengths + 1) / words, _characters(targets) / characters, characters / words
    return np.log(np.column_stack((words, *ratios)))


def _phrase_counts(derivations: Ragged) -> np.ndarray:
    """[sentences, 3]: unknown words, phrases of one source word, and all phrases."""
    phrases, owners = derivations.values, derivations.row_of_each_value()
    kinds = phrases[:, TABLE_ENTRY] == COPIED, phrases[:, SOURCE_END] - phrases[:, SOURCE_START] == 1, None
    return np.column_stack([np.bincount(owners, kind, len(derivations)) for kind in kinds])


def _list_inputs(nbest: NBest, rows: np.ndarray) -> np.ndarray:
    """How far the best candidate is ahead of the chosen one, and of the average one."""
    gaps = -below_best(nbest.scores, nbest.offsets)
    return np.log1p(np.column_stack((gaps[rows], np.add.reduceat(gaps, nbest.offsets[:-1]) / nbest.sizes)))


def _inputs(sources: Text, nbest: NBest, rows: np.ndarray) -> np.ndarray:
    chosen = nbest.take_candidates(rows, np.arange(len(rows) + 1))
    assert chosen.derivations is not None
    counts, words = _phrase_counts(chosen.derivations), np.maximum(sources.sentences.lengths, 1)[:, None]
    # Some features are sums over the words and others are not, so each stands in both forms.
    features = chosen.features, chosen.features / words
    phrases = counts / words, counts[:, :1] > 0
    return np.hstack(
        (*features, *phrases, _length_inputs(sources, chosen.candidates), _list_inputs(nbest, rows))
    )


@dataclass(frozen=True, eq=False)
class Confidence:
    """`nbest` is our decoder's reranked lists for the tokenised `sources`; `rows` is the choice from each."""

    good_chrf: float
    model: Calibrated

    @classmethod
    def fit(cls, sources: Text, nbest: NBest, rows: np.ndarray, chrf: np.ndarray, good_chrf: float) -> Self:
        """`chrf` is that of each choice, from 0 to 100."""
        has_words = sources.sentences.lengths > 0
        inputs = _inputs(sources, nbest, rows)[has_words]
        return cls(good_chrf, Calibrated.fit(inputs, chrf[has_words], good_chrf))

    def estimate(self, sources: Text, nbest: NBest, rows: np.ndarray) -> np.ndarray:
        """An empty sentence cannot be mistranslated, and gets 1."""
        probabilities = self.model.probabilities(_inputs(sources, nbest, rows))
        return np.where(sources.sentences.lengths > 0, probabilities, 1.0)
