"""The aligner after a round of EM, from the counts of its shards."""

from smtflow.align.aligner import Aligner
from smtflow.align.training import Counts, maximise
from smtflow.core.model_files import load_model, save_model
from smtflow.steps.context import Context


def next_aligner(context: Context) -> Aligner:
    counts = [load_model(Counts, shard / "counts") for shard in context.parts()]
    return maximise(load_model(Aligner, context.part("aligner") / "aligner"), counts, context.threads)


def run(context: Context) -> None:
    save_model(next_aligner(context), context.output / "aligner")
