"""The models of the reranker's features, as their steps stored them."""

from dataclasses import replace

from smtflow.align.lexicon import Lexicon
from smtflow.core.links import Links
from smtflow.core.model_files import load_model
from smtflow.neural.joint_models import JointModels
from smtflow.phrases.table import PhraseTable
from smtflow.rerank.grammar.model import GrammarModel
from smtflow.rerank.models import RerankModels
from smtflow.steps.context import Context


def load_rerank_models(context: Context) -> RerankModels:
    models = load_model(RerankModels, context.parent("rerank_models") / "models")
    if "neural" in context.job.parents:
        models = replace(models, neural=load_model(JointModels, context.parent("neural") / "models"))
    if "grammar" in context.job.parents:
        models = replace(models, grammar=load_model(GrammarModel, context.parent("grammar") / "model"))
    return replace(models, lexicon=load_model(Lexicon, context.parent("alignment") / "lexicon"))


def load_table_links(context: Context) -> Links:
    return load_model(PhraseTable, context.parent("phrases") / "table").links
