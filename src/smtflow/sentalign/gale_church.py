"""Sentence alignment by length (Gale and Church 1993).

`estimate_length_model` looks at the whole corpus. Given its result, `align_with_model` treats each
document alone, so documents can be divided among jobs in any way with the same beads.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import offsets_of
from smtflow.sentalign.band import diagonal
from smtflow.sentalign.beads import Beads
from smtflow.sentalign.lengths import SHAPES, LengthModel, Lengths, paired_lengths
from smtflow.sentalign.search import best_path, confidences
from smtflow.settings.sentalign import SentenceAlignSettings

Document = tuple[Sequence[str], Sequence[str]]

_SAMPLE_SENTENCES = 20_000
_ROUNDS = 3
_SAME_RATIO = 0.03
_log = logging.getLogger(__name__)


def _searched_lines(document: Document, settings: SentenceAlignSettings) -> tuple[list[np.ndarray], Lengths]:
    """The lines that the search sees: the sentences, and one blank line between paragraphs if these match."""
    lengths = [np.array([len(line.strip()) for line in side], np.int64) for side in document]
    lines = [np.flatnonzero(side) for side in lengths]
    breaks = [side[:-1][np.diff(side) > 1] + 1 for side in lines]
    fewer, more = sorted(map(len, breaks))
    if settings.paragraphs and more <= 2 * fewer:
        lines = list(map(np.union1d, lines, breaks))
    return lines, Lengths(*(offsets_of(side[kept]) for side, kept in zip(lengths, lines, strict=True)))


def _diagonal(lengths: Lengths) -> np.ndarray:
    return diagonal(len(lengths.source) - 1, len(lengths.target) - 1)


def _sample(documents: Sequence[Document], settings: SentenceAlignSettings) -> list[Lengths]:
    """Evenly spaced documents with text on both sides."""
    filled = [document for document in documents if all(any(map(str.strip, side)) for side in document)]
    step = max(sum(len(source) for source, _ in filled) // _SAMPLE_SENTENCES, 1)
    return [_searched_lines(document, settings)[1] for document in filled[::step]]


def _first_ratios(sample: Sequence[Lengths]) -> list[float]:
    """Omissions skew the ratio of total lengths, and splits that of mean lengths, so both are tried."""
    source, target = (np.concatenate(list(map(np.diff, side))) for side in zip(*sample, strict=True))
    of_totals, of_means = target.sum() / source.sum(), target[target > 0].mean() / source[source > 0].mean()
    return [of_totals] if abs(of_means / of_totals - 1) < _SAME_RATIO else [of_totals, of_means]


def estimate_length_model(
    documents: Sequence[Document], settings: SentenceAlignSettings, threads: int | None = None
) -> LengthModel:
    """Align and fit in turn, keeping whatever the settings fix."""
    fixed = settings.model_dump(include={"ratio", "variance"}, exclude_none=True)
    sample = _sample(documents, settings)
    if not sample or (settings.ratio and settings.variance):
        return replace(LengthModel.from_ratio(settings.ratio or 1.0), **fixed)

    def search(model: LengthModel, guides: Sequence[np.ndarray]) -> tuple[float, Sequence[np.ndarray]]:
        jobs = zip(guides, sample, strict=True)
        found = map_threads(
            lambda job: best_path(job[0], SHAPES, model.bead_costs(job[1], SHAPES)), jobs, threads
        )
        paths, costs = zip(*found, strict=True)
        return sum(costs), paths

    ratios = [settings.ratio] if settings.ratio else _first_ratios(sample)
    models = [replace(LengthModel.from_ratio(float(ratio)), **fixed) for ratio in ratios]
    diagonals = list(map(_diagonal, sample))
    (_, paths), model = min(
        ((search(model, diagonals), model) for model in models), key=lambda run: run[0][0]
    )
    for round_ in range(1, _ROUNDS + 1):
        source, target = paired_lengths(sample, paths)
        if len(source):
            model = replace(LengthModel.from_beads(source, target), **fixed)
        if round_ < _ROUNDS:
            _, paths = search(model, paths)
    _log.info("length ratio %.3f, variance %.2f", model.ratio, model.variance)
    return model


def _with_blank_lines(beads: Beads, lines: list[np.ndarray], document: Document) -> Beads:
    """Count in lines of the document. Blank lines that the search did not see become beads of their own."""
    if all(len(kept) == len(side) for kept, side in zip(lines, document, strict=True)):
        return beads
    sources, targets = ([*kept.tolist(), len(side)] for kept, side in zip(lines, document, strict=True))
    cuts, certainties = [(0, 0)], []

    def pass_blank_lines(source_end: int, target_end: int) -> None:
        source, target = cuts[-1]
        while source < source_end or target < target_end:
            source, target = source + (source < source_end), target + (target < target_end)
            cuts.append((source, target))
            certainties.append(1.0)

    for source, target, confidence in beads:
        pass_blank_lines(sources[source.start], targets[target.start])
        source_end = sources[source[-1]] + 1 if source else cuts[-1][0]
        target_end = targets[target[-1]] + 1 if target else cuts[-1][1]
        cuts.append((source_end, target_end))
        certainties.append(confidence)
    pass_blank_lines(sources[-1], targets[-1])
    return Beads(np.array(cuts), np.array(certainties))


def _align(model: LengthModel, settings: SentenceAlignSettings, document: Document) -> Beads:
    lines, lengths = _searched_lines(document, settings)
    costs = model.bead_costs(lengths, SHAPES)
    path, _ = best_path(_diagonal(lengths), SHAPES, costs)
    return _with_blank_lines(Beads(path, confidences(path, SHAPES, costs)), lines, document)


def align_with_model(
    documents: Sequence[Document],
    model: LengthModel,
    settings: SentenceAlignSettings,
    threads: int | None = None,
) -> list[Beads]:
    aligned = map_threads(partial(_align, model, settings), documents, threads)
    return list(with_progress(aligned, len(documents), "aligning documents"))


def align_sentences(
    documents: Sequence[Document], settings: SentenceAlignSettings, threads: int | None = None
) -> list[Beads]:
    """The beads of each (source, target) document. A line is a sentence, or blank between paragraphs."""
    return align_with_model(documents, estimate_length_model(documents, settings, threads), settings, threads)
