"""The models that only the reranker uses."""

from dataclasses import replace

from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.regress.model import RegressionModel
from smtflow.rerank.model_training import train_rerank_models
from smtflow.steps.context import Context


def run(context: Context) -> None:
    pairs, features = load_model(Bitext, context.parent("corpus") / "train"), context.settings["features"]
    models = train_rerank_models(pairs.target, features, context.threads)
    if "regression" in features:
        models = replace(models, regression=RegressionModel.build(pairs, threads=context.threads))
    save_model(models, context.output / "models")
