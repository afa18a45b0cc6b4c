"""The models of the reranker's features, as their steps stored them."""

from smtflow.align.lexicon import Lexicon
from smtflow.core.model_files import load_model
from smtflow.core.nbest import NBest
from smtflow.phrases.table import PhraseTable
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.models import RerankModels
from smtflow.settings.rerank import RerankSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists


def load_rerank_models(context: Context) -> RerankModels:
    return RerankModels(lexicon=load_model(Lexicon, context.parent("alignment") / "lexicon"))


def with_features(context: Context, lists: Lists, settings: RerankSettings) -> NBest:
    models, table = load_rerank_models(context), load_model(PhraseTable, context.parent("phrases") / "table")
    return add_features(
        lists.nbest, lists.sources, models, settings, context.threads, table_links=table.links
    )
