"""The reranker, and the dev lists reranked out of fold for later choices to be made on."""

from dataclasses import replace

from smtflow.core.model_files import save_model
from smtflow.metrics.metric import metric_for
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.reranker import train_reranker
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.rerank import RerankSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.rerank_models import load_rerank_models, load_table_links
from smtflow.steps.sets import read_set


def run(context: Context) -> None:
    dev = read_set(context)
    lists = Lists.load(context, sentences=len(dev))
    settings = RerankSettings(**context.settings["rerank"])
    models, links = load_rerank_models(context), load_table_links(context)
    nbest = add_features(lists.nbest, lists.analyses, models, settings, context.threads, table_links=links)
    metric = metric_for(context.settings["metric"], EvaluateSettings(**context.settings["evaluate"]))
    reranker, out_of_fold = train_reranker(
        nbest, lists.rendered, dev.references, settings, metric, context.threads
    )
    save_model(reranker, context.output / "reranker")
    replace(lists, nbest=out_of_fold).save(context)
