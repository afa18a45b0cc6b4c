"""One shard's expected counts in a round of EM."""

from smtflow.align.aligner import Aligner
from smtflow.align.indexed_corpus import IndexedCorpus
from smtflow.align.training import expect
from smtflow.core.model_files import load_model, save_model
from smtflow.steps.context import Context


def run(context: Context) -> None:
    aligner = load_model(Aligner, context.part("aligner") / "aligner")
    corpus = load_model(IndexedCorpus, context.part("corpus") / "corpus")
    save_model(expect(aligner, corpus, *context.shard, context.threads), context.output / "counts")
