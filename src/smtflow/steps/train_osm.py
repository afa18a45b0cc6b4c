"""The operation sequence model of the aligned training text."""

from functools import partial

from smtflow.core.links import Links
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.phrases.operations import train_operation_model
from smtflow.settings.lm import OperationModelSettings
from smtflow.steps.context import Context
from smtflow.steps.ngram_storage import train_and_save


def run(context: Context) -> None:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    links = load_model(Links, context.parent("links") / "links")
    settings = OperationModelSettings(**context.settings["osm"])
    train_and_save(context, "model", partial(train_operation_model, bitext, links, settings))
