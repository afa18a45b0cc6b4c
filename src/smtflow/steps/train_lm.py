"""The language model of the training text's target side."""

from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import LanguageModelSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    text = load_model(Bitext, context.parent("corpus") / "train").target
    model = train_lm(text, LanguageModelSettings(**context.settings["lm"]), context.threads)
    save_model(model, context.output / "model")
