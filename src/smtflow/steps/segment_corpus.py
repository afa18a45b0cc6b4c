"""The training text with its rare words cut, and the preprocessor that cuts new text likewise."""

import logging
from dataclasses import replace

from smtflow.core.lines import write_lines
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.experiment.store import write_json
from smtflow.morph.corpus_segmenter import CorpusSegmenter
from smtflow.morph.growth import is_worth_cutting, vocabulary_growth
from smtflow.settings.segment import SegmentSettings
from smtflow.steps.context import Context
from smtflow.text.preprocessor import Preprocessor

_log = logging.getLogger(__name__)


def run(context: Context) -> None:
    settings, folder = SegmentSettings(**context.settings["segment"]), context.parent("corpus")
    train = load_model(Bitext, folder / "train")
    methods: dict[str, str] = {"source": settings.source, "target": settings.target}
    if settings.source == "auto":
        methods["source"] = "morphs" if is_worth_cutting(train.source, train.target) else "none"
    texts, segmenters, summary = {"source": train.source, "target": train.target}, {}, {}
    for side, method in methods.items():
        whole = texts[side]
        if method != "none" and (
            segmenter := CorpusSegmenter.train(
                whole, method, settings.keep_from, is_rejoined=side == "target", threads=context.threads
            )
        ):
            segmenters[side], texts[side] = segmenter, segmenter.apply(whole, context.threads)
            write_lines(context.output / f"train.{side}.tok", texts[side].lines())
            _log.info(
                "cut the %s into %s: %d words, now %d",
                side,
                method,
                *(len(t.vocab) for t in (whole, texts[side])),
            )
        summary[side] = {
            "method": method if side in segmenters else "none",
            "growth": vocabulary_growth(whole),
            "words": len(whole.vocab),
            "pieces": len(texts[side].vocab),
        }
    preprocessor = replace(
        load_model(Preprocessor, folder / "preprocessor"),
        source_segmenter=segmenters.get("source"),
        target_segmenter=segmenters.get("target"),
    )
    save_model(Bitext(**texts), context.output / "train", share=True)
    save_model(preprocessor, context.output / "preprocessor", share=True)
    write_json(context.output / "segmentation.json", summary)
