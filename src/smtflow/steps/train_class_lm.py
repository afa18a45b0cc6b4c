"""Induced word classes of the target language, and a language model over them."""

from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.lm.class_model import train_class_model
from smtflow.settings.lm import ClassModelSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    text = load_model(Bitext, context.parent("corpus") / "train").target
    if model := train_class_model(text, ClassModelSettings(**context.settings["class_lm"]), context.threads):
        save_model(model, context.output / "model")
