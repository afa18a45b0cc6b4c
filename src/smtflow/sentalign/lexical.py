"""Sentence alignment by lengths and words, with a lexicon learnt from the documents.

The first pass has only lengths, shared numbers and look-alike words. Each round then fits the model
and a lexicon to the confident beads, and searches again.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from smtflow.core.parallel import map_threads
from smtflow.core.ragged import Ragged
from smtflow.core.text import Bitext
from smtflow.sentalign.anchors import Anchors, guide_by, length_anchors, word_anchors
from smtflow.sentalign.bead_model import BeadModel, Layout, join_kinds
from smtflow.sentalign.beads import Beads
from smtflow.sentalign.evidence import directions, find_matches
from smtflow.sentalign.lengths import first_ratios, lengths_of
from smtflow.sentalign.paragraphs import Document
from smtflow.sentalign.search import best_path, confidences
from smtflow.sentalign.word_pairs import Candidates, WordPairs, look_alikes
from smtflow.sentalign.words import Stems, join_stems
from smtflow.settings.sentalign import SentenceAlignSettings

_MAX_ROUNDS = 8
_LEAST_GROWTH = 1.05
_CONFIDENT = 0.4
_PASSES = 5
_CHECKED_DOCUMENTS = 100
# Shares of confident beads: below the first a search is lost, and above the second one round is enough.
_LOST, _NEARLY_ALL = 0.5, 0.9
_PLENTY_OF_BEADS = 3_000
# Words are not independent, so untempered posteriors are too sure.
_TEMPERATURE = 1.7
_log = logging.getLogger(__name__)


class _Prepared(NamedTuple):
    layout: Layout
    source: Stems
    target: Stems
    alike: Candidates
    anchors: Anchors


def _prepare(document: Document) -> _Prepared:
    source, target = map(Stems.of, document)
    layout = Layout(lengths_of(document), (join_kinds(document[0]), join_kinds(document[1])))
    return _Prepared(
        layout, source, target, look_alikes(source.words, target.words), length_anchors(layout.lengths)
    )


@dataclass(frozen=True, eq=False)
class LexicalModel:
    beads: BeadModel
    learnt: WordPairs | None
    known: WordPairs | None

    def search(self, document: _Prepared, passes: int) -> tuple[Beads, float]:
        layout, source, target, alike, anchors = document
        listed = [pairs.among(source.words, target.words) for pairs in (self.learnt, self.known) if pairs]
        matches = find_matches(source, target, [alike, *listed])
        costs, shapes = self.beads.bead_costs(layout, *directions(source, target, matches)), self.beads.shapes
        guide = guide_by(layout.lengths, anchors, word_anchors(source, target, matches))
        path, cost = best_path(guide, shapes, costs, passes)
        return Beads(path, confidences(path, shapes, costs, _TEMPERATURE)), cost

    def align(self, document: Document) -> Beads:
        return self.search(_prepare(document), _PASSES)[0]


def _confident_beads(beads: Beads) -> np.ndarray:
    return np.flatnonzero(np.diff(beads.cuts, axis=0).all(axis=1) & (beads.confidences >= _CONFIDENT))


def _confident_texts(documents: Sequence[_Prepared], alignments: Sequence[Beads]) -> Bitext:
    sides: tuple[list[Stems], list[Stems]] = [], []
    for document, beads in zip(documents, alignments, strict=True):
        rows = _confident_beads(beads)
        for parts, text, cuts in zip(sides, (document.source, document.target), beads.cuts.T, strict=True):
            parts.append(
                Stems(text.words, Ragged(text.sentences.values, text.sentences.offsets[cuts]).take(rows))
            )
    return Bitext(*map(join_stems, sides))


class _Search(NamedTuple):
    model: LexicalModel
    alignments: Sequence[Beads]
    cost: float

    @property
    def confident(self) -> int:
        return sum(len(_confident_beads(beads)) for beads in self.alignments)

    @property
    def confident_share(self) -> float:
        paired = sum(int(np.diff(beads.cuts, axis=0).all(axis=1).sum()) for beads in self.alignments)
        return self.confident / max(paired, 1)


def _first_models(
    layouts: Sequence[Layout], settings: SentenceAlignSettings, known: WordPairs | None
) -> list[LexicalModel]:
    ratios = [settings.ratio] if settings.ratio else first_ratios([layout.lengths for layout in layouts])
    starts = (BeadModel.start(float(ratio), layouts) for ratio in ratios)
    return [LexicalModel(beads.fixed_by(settings), None, known) for beads in starts]


def _warn_if_useless(known: WordPairs, sample: Sequence[_Prepared]) -> None:
    sides = [(document.source.words, document.target.words) for document in sample[:_CHECKED_DOCUMENTS]]
    found = sum(len(known.among(source, target).sources) for source, target in sides)
    if 2 * found <= sum(len(known.among(target, source).sources) for source, target in sides):
        _log.warning(
            "the known words hardly fit the documents. Check that their source is the documents' source."
        )


def fit_lexical_model(
    documents: Sequence[Document],
    settings: SentenceAlignSettings,
    known: WordPairs | None,
    threads: int | None,
) -> LexicalModel:
    sample = list(map(_prepare, documents))
    layouts = [document.layout for document in sample]
    if known:
        _warn_if_useless(known, sample)

    def search(model: LexicalModel, passes: int) -> _Search:
        alignments, costs = zip(
            *map_threads(partial(model.search, passes=passes), sample, threads), strict=True
        )
        return _Search(model, alignments, sum(costs))

    # A lexicon needs only some right beads, and its anchors lead to the rest. So the band stays narrow
    # unless the search is lost.
    for passes in (1, _PASSES):
        runs = [search(model, passes) for model in _first_models(layouts, settings, known)]
        run = min(runs, key=attrgetter("cost"))
        if run.confident_share >= _LOST:
            break
    before = 0
    for round_ in range(1, _MAX_ROUNDS + 1):
        beads = run.model.beads.refit(layouts, [each.cuts for each in run.alignments]).fixed_by(settings)
        _log.info("round %d: %d confident beads, length ratio %.3f", round_, run.confident, beads.ratio)
        model = LexicalModel(beads, WordPairs.learn(_confident_texts(sample, run.alignments), threads), known)
        settled = run.confident >= _PLENTY_OF_BEADS and run.confident_share >= _NEARLY_ALL
        if settled or run.confident <= _LEAST_GROWTH * before or round_ == _MAX_ROUNDS:
            break
        before, run = run.confident, search(model, passes)
    return model
