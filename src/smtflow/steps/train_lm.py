"""The language model of the training text's target side."""

from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import LanguageModelSettings
from smtflow.steps.context import Context


def run(context: Context) -> None:
    text = load_model(Bitext, context.parent("corpus") / "train").target
    settings = LanguageModelSettings(**context.settings["lm"], memory_mb=context.job.memory_mb)
    train_lm(text, settings, context.threads, folder=context.output / "model")
