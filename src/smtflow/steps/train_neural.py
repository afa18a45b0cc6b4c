"""The neural joint models that the reranker consults."""

from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.neural.joint_models import train_joint_models
from smtflow.settings.neural import NeuralSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    links = load_model(Links, context.parent("links") / "links")
    settings, seed = NeuralSettings(**context.settings["neural"]), context.settings["seed"]
    save_model(train_joint_models(bitext, links, settings, seed, context.threads), context.output / "models")
