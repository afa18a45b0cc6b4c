"""Word links in both directions, the aligner, and the lexicon that reranking reads."""

from smtflow.align.alignment import align_pairs
from smtflow.align.lexicon import Lexicon
from smtflow.align.training import train_aligner
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.experiment.store import write_json
from smtflow.settings.align import AlignSettings
from smtflow.steps.context import Context
from smtflow.steps.maximise_round import next_aligner


def run(context: Context) -> None:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    settings = AlignSettings(**context.settings["align"])
    aligner = next_aligner(context) if context.parts() else train_aligner(bitext, settings, context.threads)
    alignment = align_pairs(aligner, bitext, context.threads)
    save_model(alignment.scored, context.output / "scored")
    save_model(alignment.forward, context.output / "forward")
    save_model(alignment.reverse, context.output / "reverse")
    save_model(aligner, context.output / "aligner")
    save_model(Lexicon.from_aligner(aligner), context.output / "lexicon")
    write_json(context.output / "likelihoods.json", aligner.likelihoods)
