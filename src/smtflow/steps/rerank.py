"""A test set's lists with the reranker's features, in the reranker's order."""

from dataclasses import replace

from smtflow.align.lexicon import Lexicon
from smtflow.core.model_files import load_model
from smtflow.rerank.features import add_features
from smtflow.rerank.reranker import Reranker
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists


def run(context: Context) -> None:
    lists = Lists.load(context)
    reranker = load_model(Reranker, context.parent("reranker") / "reranker")
    lexicon = load_model(Lexicon, context.parent("alignment") / "lexicon")
    nbest = add_features(lists.nbest, lists.sources, lexicon, reranker.settings, context.threads)
    replace(lists, nbest=reranker.apply(nbest)).save(context)
