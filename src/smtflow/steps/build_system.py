"""One folder with all that `smtflow translate` needs. The final rule and the confidence are fitted here."""

from dataclasses import asdict, replace

from smtflow.core.model_files import load_model, save_model
from smtflow.corpus.memory import TranslationMemory
from smtflow.corpus.pairs import Pairs
from smtflow.decide.decision import Decision, Reranked, fit_decision
from smtflow.decide.mbr import MbrRule
from smtflow.experiment.store import read_json, write_json
from smtflow.rerank.reranker import Reranker
from smtflow.settings.decide import DecideSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists, load_preprocessor
from smtflow.steps.models import load_analyser, load_decoder, load_models
from smtflow.steps.rerank_models import load_rerank_models
from smtflow.steps.sets import read_set
from smtflow.system import System


def _decide(context: Context, mbr: MbrRule) -> Decision:
    dev, settings = Lists.load(context), DecideSettings(**context.settings["decide"])
    ranks = read_json(context.parent("scale") / "scale.json").get("ranks")
    decision, choice = fit_decision(
        Reranked(dev.sources, dev.nbest, dev.rendered, ranks),
        read_set(context).references,
        mbr,
        settings,
        context.settings["metric"],
        context.threads,
    )
    save_model(decision, context.output / "decision")
    write_json(context.output / "rule.json", asdict(choice))
    return decision


def run(context: Context) -> None:
    mbr = load_model(MbrRule, context.parent("scale") / "rule")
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
        mbr=mbr,
        decision=_decide(context, mbr),
        memory=TranslationMemory.from_pairs(Pairs.load(context.parent("corpus") / "train.tsv")),
        # The annotation of this experiment's text is no use on other text.
        analyser=replace(load_analyser(context), given=None),
    )
    save_model(system, context.output / "system", share=True)
