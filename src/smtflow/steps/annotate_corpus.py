"""The factors of the training text, and the annotators that give them to new text."""

import logging

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext, Text
from smtflow.factors.annotator import train_annotator
from smtflow.factors.given import Given
from smtflow.steps.context import Context

_log = logging.getLogger(__name__)


def _given(context: Context, side: str, words: Text) -> Given | None:
    inputs = (text for name, text in context.job.inputs.items() if name.startswith(side))
    if not (paths := [text.entry["annotation"] for text in inputs]):
        return None
    given = Given.read(paths)
    if not (covered := given.covered(words)):
        cause = (
            f"no {side} sentence of the training text is here. Annotate those sentences, spelt as they are."
        )
        raise InputError(cause, paths[0])
    _log.info("%d of %d %s sentences are annotated", covered, len(words), side)
    return given


def run(context: Context) -> None:
    train, aligned = load_model(Bitext, context.parent("corpus") / "train"), []
    for side, words in (("source", train.source), ("target", train.target)):
        settings, given = context.settings[side], _given(context, side, words)
        # The learnt reordering reads tags wherever there are some.
        tags = ["tag"] if given is not None and "tag" in given.text.factors else []
        annotator = train_annotator(
            words, settings["factors"] + tags, settings["language"], given, context.threads
        )
        annotated = annotator.annotate(words, given, context.threads)
        save_model(annotator, context.output / f"{side}_annotator", share=True)
        save_model(annotated, context.output / side, share=True)
        if given is not None and side == "source":
            save_model(given, context.output / "given")
        aligned.append(
            annotated.factors[settings["align"]].compact() if settings["align"] != "word" else words
        )
    save_model(Bitext(*aligned), context.output / "train", share=True)
