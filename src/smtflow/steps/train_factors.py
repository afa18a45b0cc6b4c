"""The tables and language models over factors."""

from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.decode.factored.model import train_factored
from smtflow.settings.factors import FactorModelSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    source = load_model(Annotated, context.parent("corpus") / "source")
    target = load_model(Annotated, context.parent("annotation") / "target")
    links = load_model(Links, context.parent("corpus") / "links")
    settings = FactorModelSettings(**context.settings["factors"])
    save_model(train_factored(source, target, links, settings, context.threads), context.output / "model")
