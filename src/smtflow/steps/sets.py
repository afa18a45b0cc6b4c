"""The dev or test set of a job: read from its own files, or as `prepare_corpus` held it out."""

from smtflow.core.lines import read_lines
from smtflow.corpus.pairs import EvaluationSet
from smtflow.corpus.reading import read_test_set
from smtflow.settings.corpus import CorpusEntry
from smtflow.steps.context import Context


def read_set(context: Context) -> EvaluationSet:
    if text := context.job.inputs.get("set"):
        return read_test_set(CorpusEntry(**text.entry), *text.languages)
    stem = context.parent("corpus") / context.settings["held_out"]
    return EvaluationSet(read_lines(f"{stem}.source.txt"), [read_lines(f"{stem}.target.txt")])


def read_set_source(context: Context) -> list[str]:
    """Without opening the references. So this may end in blank lines that `read_set` would drop."""
    text = context.job.inputs.get("set")
    if text and text.entry["source"]:
        return read_lines(text.entry["source"], text.entry["encoding"])
    return read_set(context).source
