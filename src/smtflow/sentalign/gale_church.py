"""Sentence alignment by length alone (Gale and Church 1993)."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smtflow.core.parallel import map_threads
from smtflow.sentalign.anchors import guide_by, length_anchors
from smtflow.sentalign.band import Guide, guide_along
from smtflow.sentalign.beads import Beads
from smtflow.sentalign.lengths import SHAPES, LengthModel, Lengths, first_ratios, lengths_of, paired_lengths
from smtflow.sentalign.paragraphs import Document
from smtflow.sentalign.search import best_path, confidences
from smtflow.settings.sentalign import SentenceAlignSettings

_ROUNDS = 3
_POSTERIOR_RADIUS = 5
_log = logging.getLogger(__name__)


def _guide(lengths: Lengths) -> Guide:
    return guide_by(lengths, length_anchors(lengths))


def fit_length_model(
    documents: Sequence[Document], settings: SentenceAlignSettings, threads: int | None = None
) -> LengthModel:
    """Align and fit in turn, keeping whatever the settings fix."""
    fixed = settings.model_dump(include={"ratio", "variance"}, exclude_none=True)
    sample = list(map(lengths_of, documents))
    if not sample or (settings.ratio and settings.variance):
        return replace(LengthModel.from_ratio(settings.ratio or 1.0), **fixed)

    def search(model: LengthModel, guides: Sequence[Guide]) -> tuple[float, Sequence[np.ndarray]]:
        jobs = zip(guides, sample, strict=True)
        found = map_threads(
            lambda job: best_path(job[0], SHAPES, model.bead_costs(job[1], SHAPES)), jobs, threads
        )
        paths, costs = zip(*found, strict=True)
        return sum(costs), paths

    ratios = [settings.ratio] if settings.ratio else first_ratios(sample)
    models = [replace(LengthModel.from_ratio(float(ratio)), **fixed) for ratio in ratios]
    guides = list(map(_guide, sample))
    (_, paths), model = min(((search(model, guides), model) for model in models), key=lambda run: run[0][0])
    for round_ in range(1, _ROUNDS + 1):
        source, target = paired_lengths(sample, paths)
        if len(source):
            model = replace(LengthModel.from_beads(source, target), **fixed)
        if round_ < _ROUNDS:
            _, paths = search(model, list(map(guide_along, paths)))
    _log.info("length ratio %.3f, variance %.2f", model.ratio, model.variance)
    return model


def align_by_length(document: Document, model: LengthModel) -> Beads:
    lengths = lengths_of(document)
    costs = model.bead_costs(lengths, SHAPES)
    path, _ = best_path(_guide(lengths), SHAPES, costs)
    return Beads(path, confidences(path, SHAPES, costs, radius=_POSTERIOR_RADIUS))
