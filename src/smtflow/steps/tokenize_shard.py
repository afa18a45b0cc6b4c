"""A share of each entry of `corpus.train`, tokenised."""

from smtflow.core.model_files import save_model
from smtflow.corpus.prepare import tokenize_pairs
from smtflow.settings.prepare import PrepareSettings
from smtflow.steps.context import Context
from smtflow.steps.training_pairs import own_pairs


def training_entries(context: Context) -> list[str]:
    return [name for name in context.job.inputs if name not in context.settings["named_sets"]]


def run(context: Context) -> None:
    settings = PrepareSettings(**context.settings["prepare"])
    for name in training_entries(context):
        save_model(tokenize_pairs(own_pairs(context, name), settings, context.threads), context.output / name)
