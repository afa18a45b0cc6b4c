"""The models of the target language that only the reranker uses."""

from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.rerank.model_training import train_rerank_models
from smtflow.steps.context import Context


def run(context: Context) -> None:
    text = load_model(Bitext, context.parent("corpus") / "train").target
    models = train_rerank_models(text, context.settings["features"], context.threads)
    save_model(models, context.output / "models")
