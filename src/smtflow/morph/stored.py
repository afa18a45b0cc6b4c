"""One stored form for all three segmenters, so that a reader need not know which a folder holds."""

from dataclasses import dataclass
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.morph.compounds import CompoundSplitter
from smtflow.morph.hmm import TagHmm
from smtflow.morph.lexicon import MorphLexicon

AnySegmenter = MorphLexicon | TagHmm | CompoundSplitter


@dataclass(frozen=True, eq=False)
class SegmenterModel:
    lexicon: MorphLexicon | None
    hmm: TagHmm | None
    compounds: CompoundSplitter | None


def save_segmenter(segmenter: AnySegmenter, folder: str | Path) -> None:
    model = SegmenterModel(
        segmenter if isinstance(segmenter, MorphLexicon) else None,
        segmenter if isinstance(segmenter, TagHmm) else None,
        segmenter if isinstance(segmenter, CompoundSplitter) else None,
    )
    save_model(model, folder)


def load_segmenter(folder: str | Path) -> AnySegmenter:
    model = load_model(SegmenterModel, folder)
    if (segmenter := model.lexicon or model.hmm or model.compounds) is None:
        raise InputError("the model is damaged. Copy or train it again.", folder)
    return segmenter
