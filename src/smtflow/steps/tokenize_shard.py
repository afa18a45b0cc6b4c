"""A share of each entry of `corpus.train`, tokenised."""

from smtflow.core.model_files import save_model
from smtflow.corpus.prepare import tokenize_pairs
from smtflow.settings.prepare import PrepareSettings
from smtflow.steps.context import Context
from smtflow.steps.training_pairs import own_pairs


def training_entries(context: Context) -> list[str]:
    return [name for name in context.job.inputs if name.startswith("corpus.train")]


def prepare_settings(context: Context) -> PrepareSettings:
    """The aligner's path is not in the key, so it comes with its input."""
    aligner = context.job.inputs.get("prepare.aligner")
    return PrepareSettings(**context.settings["prepare"], **(aligner.entry if aligner else {}))


def run(context: Context) -> None:
    settings = prepare_settings(context)
    for name in training_entries(context):
        save_model(tokenize_pairs(own_pairs(context, name), settings, context.threads), context.output / name)
