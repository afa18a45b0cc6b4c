"""A test set's lists with the reranker's features, in the reranker's order."""

from dataclasses import replace

from smtflow.core.model_files import load_model
from smtflow.rerank.reranker import Reranker
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.rerank_models import load_rerank_models, load_table_links


def run(context: Context) -> None:
    lists = Lists.load(context)
    reranker = load_model(Reranker, context.parent("reranker") / "reranker")
    models, links = load_rerank_models(context), load_table_links(context)
    nbest = reranker.add_features(lists.nbest, lists.analyses, models, context.threads, table_links=links)
    replace(lists, nbest=reranker.apply(nbest)).save(context)
