"""Induced word classes of the target language, and a language model over them."""

from functools import partial

from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.lm.class_model import train_class_model
from smtflow.settings.lm import ClassModelSettings
from smtflow.steps.context import Context
from smtflow.steps.ngram_storage import train_and_save


def run(context: Context) -> None:
    text = load_model(Bitext, context.parent("corpus") / "train").target
    if (settings := ClassModelSettings(**context.settings["class_lm"])).count:
        train_and_save(context, "model", partial(train_class_model, text, settings))
