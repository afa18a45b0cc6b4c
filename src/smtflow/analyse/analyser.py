"""The stages before the decoder, in turn: segmenting, annotating and reordering."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from smtflow.analyse.analyses import ORDER, Analyses
from smtflow.analyse.segmenting import segmented
from smtflow.core.text import Text
from smtflow.factors.annotator import Annotator
from smtflow.factors.given import Given
from smtflow.reorder.learnt import LearntOrder
from smtflow.reorder.order import permute
from smtflow.reorder.rules import OrderRules
from smtflow.settings.cascade import CascadeSettings
from smtflow.text.glossary import Term
from smtflow.text.intact import walls_of
from smtflow.text.preprocessor import Preprocessor

_USUAL_ORDERS = 4
_log = logging.getLogger(__name__)


def _term_numbers(words: Text, terms: Sequence[Term]) -> np.ndarray:
    """For each token: which term it is in, counted from 1, or 0."""
    numbers = np.zeros(len(words.sentences.values), np.int64)
    for number, term in enumerate(terms, 1):
        first = words.sentences.offsets[term.sentence]
        numbers[first + term.start : first + term.end] = number
    return numbers


def _by_input_token(analyses: Analyses, by_word: np.ndarray) -> np.ndarray:
    starts = np.repeat(analyses.words.sentences.offsets[:-1], np.diff(analyses.offsets))
    return by_word[np.repeat(starts, analyses.inputs.words.sentences.lengths) + analyses.origins]


def placed_terms(analyses: Analyses, terms: Sequence[Term]) -> list[Term]:
    """The terms of each sentence, at their places in each of its analyses."""
    placed, origins = [], analyses.origin_rows
    for term in terms:
        for row in range(*analyses.offsets[term.sentence : term.sentence + 2]):
            start = origins[row].tolist().index(term.start)
            placed.append(Term(row, start, start + term.end - term.start, term.target))
    return placed


@dataclass(frozen=True, eq=False)
class Analyser:
    annotator: Annotator | None = None
    learnt_order: LearntOrder | None = None
    order_rules: OrderRules | None = None
    settings: CascadeSettings = field(default_factory=CascadeSettings)
    reads_annotation: bool = False
    given: Given | None = None
    """A user's annotation of the sentences to translate."""

    @property
    def orders(self) -> int:
        return self.settings.orders or (_USUAL_ORDERS if self.learnt_order else 1)

    @property
    def has_several(self) -> bool:
        return self.settings.segmentations * self.orders > 1

    def best_only(self) -> Self:
        return replace(self, settings=CascadeSettings(orders=1))

    def reordered(
        self, analyses: Analyses, term_numbers: np.ndarray | None = None, threads: int | None = None
    ) -> Analyses:
        if (reorderer := self.learnt_order or self.order_rules) is None:
            return analyses
        inputs, k = analyses.inputs, self.orders
        glued = np.zeros(len(analyses.origins), np.bool_)
        if term_numbers is not None:
            numbers = _by_input_token(analyses, term_numbers)
            glued[1:] = (numbers[1:] == numbers[:-1]) & (numbers[1:] > 0)
        orders = reorderer.orders(inputs, k, (walls_of(inputs.words), glued), threads)
        rows = orders.sentence_of_each_order()
        repeated, positions = inputs.take(rows), orders.positions
        tokens = np.repeat(inputs.words.sentences.offsets[rows], positions.lengths) + positions.values
        scores = {stage: own[rows] for stage, own in analyses.scores.items()}
        return Analyses(
            analyses.words,
            repeated.rearranged(permute(repeated.words, positions).compact(), positions.values),
            analyses.origins[tokens],
            orders.offsets[analyses.offsets],
            scores | ({ORDER: orders.scores} if k > 1 else {}),
            analyses.most * k,
        )

    def analyse(
        self,
        preprocessor: Preprocessor,
        raw: Sequence[str],
        terms: Sequence[Term] = (),
        threads: int | None = None,
    ) -> Analyses:
        """The words of a term stay whole and together."""
        words = preprocessor.source_words(raw)
        numbers, analyses = _term_numbers(words, terms), Analyses.of(words)
        if segmenter := preprocessor.source_segmenter:
            analyses = segmented(segmenter, words, numbers > 0, self.settings.segmentations, threads)
        if self.given and (bare := np.count_nonzero(words.sentences.lengths) - self.given.covered(words)):
            _log.warning("%d of %d sentences are in no annotated file, so have no heads", bare, len(words))
        if self.annotator is not None:
            inputs = self.annotator.annotate(analyses.inputs.words, self.given, threads)
            analyses = replace(analyses, inputs=inputs)
        return self.reordered(analyses, numbers, threads)
