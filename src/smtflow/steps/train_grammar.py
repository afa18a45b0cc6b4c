"""The models of endings, tags and agreement that the reranker consults."""

from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.factors.annotator import Annotator
from smtflow.rerank.grammar.model import train_grammar
from smtflow.steps.context import Context


def run(context: Context) -> None:
    train = load_model(Bitext, context.parent("corpus") / "train")
    links = load_model(Links, context.parent("links") / "links")
    source, annotator = Annotated(train.source), Annotator(())
    if "annotation" in context.job.parents:
        source = load_model(Annotated, context.parent("corpus") / "source")
        annotator = load_model(Annotator, context.parent("annotation") / "target_annotator")
    model = train_grammar(source, train.target, links, annotator, context.threads)
    save_model(model, context.output / "model")
