"""Word links in both directions, the aligner, and the lexicon that reranking reads."""

from smtflow.align.indexed_corpus import IndexedCorpus
from smtflow.align.lexicon import Lexicon
from smtflow.align.training import WordAlignment, align_words, best_links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.experiment.store import write_json
from smtflow.settings.align import AlignSettings
from smtflow.steps.context import Context
from smtflow.steps.maximise_round import next_aligner


def _alignment(context: Context) -> WordAlignment:
    if not context.parts():
        bitext = load_model(Bitext, context.parent("corpus") / "train")
        return align_words(bitext, AlignSettings(**context.settings["align"]), context.threads)
    aligner, corpus = next_aligner(context), load_model(IndexedCorpus, context.part("corpus") / "corpus")
    return WordAlignment(*best_links(aligner, corpus, context.threads), aligner)


def run(context: Context) -> None:
    alignment = _alignment(context)
    save_model(alignment.forward, context.output / "forward")
    save_model(alignment.reverse, context.output / "reverse")
    save_model(alignment.aligner, context.output / "aligner")
    save_model(Lexicon.from_aligner(alignment.aligner), context.output / "lexicon")
    write_json(context.output / "likelihoods.json", alignment.likelihoods)
