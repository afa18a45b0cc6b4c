"""The models that only the reranker uses."""

from dataclasses import replace
from typing import Any

from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.regress.model import RegressionModel
from smtflow.rerank.model_training import train_rerank_models
from smtflow.rerank.models import RerankModels
from smtflow.steps.context import Context
from smtflow.steps.ngram_storage import train_and_save


def run(context: Context) -> None:
    pairs, features = load_model(Bitext, context.parent("corpus") / "train"), context.settings["features"]

    def train(**options: Any) -> RerankModels:
        models = train_rerank_models(pairs.target, features, **options)
        if "regression" in features:
            models = replace(models, regression=RegressionModel.build(pairs, threads=context.threads))
        return models

    train_and_save(context, "models", train)
