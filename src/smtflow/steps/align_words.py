"""Word links in both directions, the aligner, and the lexicon that reranking reads."""

from smtflow.align.lexicon import Lexicon
from smtflow.align.training import align_words
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.experiment.store import write_json
from smtflow.settings.align import AlignSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    alignment = align_words(bitext, AlignSettings(**context.settings["align"]), context.threads)
    save_model(alignment.forward, context.output / "forward")
    save_model(alignment.reverse, context.output / "reverse")
    save_model(alignment.aligner, context.output / "aligner")
    save_model(Lexicon.from_aligner(alignment.aligner), context.output / "lexicon")
    write_json(context.output / "likelihoods.json", alignment.likelihoods)
