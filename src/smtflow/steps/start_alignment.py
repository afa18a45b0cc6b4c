"""The corpus indexed by word, and the aligner that the first round of EM starts from."""

from smtflow.align.indexed_corpus import IndexedCorpus
from smtflow.align.training import initial_aligner
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.settings.align import AlignSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    settings = AlignSettings(**context.settings["align"])
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    corpus = IndexedCorpus.build(bitext, settings, context.threads)
    save_model(corpus, context.output / "corpus")
    save_model(initial_aligner(corpus, settings, context.threads), context.output / "aligner")
