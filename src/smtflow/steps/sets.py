"""The dev or test set of a job: read from its own files, or as `prepare_corpus` held it out."""

from smtflow.core.lines import read_lines
from smtflow.corpus.pairs import EvaluationSet
from smtflow.corpus.reading import read_test_set
from smtflow.experiment.job import Input
from smtflow.settings.corpus import CorpusEntry
from smtflow.steps.context import Context


def read_named_set(text: Input) -> EvaluationSet:
    return read_test_set(CorpusEntry(**text.entry), *text.languages)


def read_held_out_set(context: Context, stem: str) -> EvaluationSet:
    source, target = (
        read_lines(context.parent("corpus") / f"{stem}.{side}.txt") for side in ("source", "target")
    )
    return EvaluationSet(source, [target])


def read_set(context: Context) -> EvaluationSet:
    if text := context.job.inputs.get("set"):
        return read_named_set(text)
    return read_held_out_set(context, context.settings["held_out"])


def read_named_source(text: Input) -> list[str]:
    if text.entry["source"]:
        return read_lines(text.entry["source"], text.entry["encoding"])
    return read_named_set(text).source


def read_held_out_source(context: Context, stem: str) -> list[str]:
    return read_lines(context.parent("corpus") / f"{stem}.source.txt")


def read_set_source(context: Context) -> list[str]:
    """Without opening the references. So this may end in blank lines that `read_set` would drop."""
    if text := context.job.inputs.get("set"):
        return read_named_source(text)
    return read_held_out_source(context, context.settings["held_out"])
