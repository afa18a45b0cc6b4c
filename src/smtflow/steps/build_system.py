"""One folder with all that `smtflow translate` needs."""

from smtflow.core.model_files import load_model
from smtflow.corpus.memory import TranslationMemory
from smtflow.corpus.pairs import Pairs
from smtflow.decide.mbr import MbrRule
from smtflow.rerank.reranker import Reranker
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.steps.models import load_decoder, load_models
from smtflow.steps.rerank_models import load_rerank_models
from smtflow.system import System


def run(context: Context) -> None:
    decoder = load_decoder(context)
    system = System(
        source_language=context.settings["source"],
        target_language=context.settings["target"],
        preprocessor=load_preprocessor(context),
        models=load_models(context),
        weights=decoder.weights,
        search=decoder.settings,
        rerank_models=load_rerank_models(context),
        reranker=load_model(Reranker, context.parent("reranker") / "reranker"),
        mbr=load_model(MbrRule, context.parent("scale") / "rule"),
        memory=TranslationMemory.from_pairs(Pairs.load(context.parent("corpus") / "train.tsv")),
    )
    system.save(context.output / "system")
