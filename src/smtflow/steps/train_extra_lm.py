"""A further language model: of another order, or of other text."""

from functools import partial

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext, Text
from smtflow.corpus.monolingual import read_monolingual
from smtflow.lm.class_model import train_class_model
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import ClassModelSettings, LanguageModelSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.steps.ngram_storage import train_and_save
from smtflow.steps.sets import read_held_out_set, read_named_set


def _references(context: Context) -> list[str]:
    """Those that were kept out of the training text."""
    sets = [read_held_out_set(context, stem) for stem in context.settings["hold_out"]]
    sets += [read_named_set(context.job.inputs[name]) for name in context.settings["named_sets"]]
    return [line for each in sets for reference in each.references for line in reference]


def run(context: Context) -> None:
    paths = [text.entry["text"] for text in context.job.inputs.values() if "text" in text.entry]
    preprocessor, references = load_preprocessor(context), _references(context)
    texts = [read_monolingual(path, preprocessor, references) for path in paths]
    if context.settings["reads_train"]:
        texts.append(load_model(Bitext, context.parent("train") / "train").target)
    if not any(map(len, texts)):
        raise InputError("every line is a dev or test reference. Name other text.", paths[0])
    text, order = Text.concatenate(texts).compact(), context.settings["order"]
    if count := context.settings["classes"]:
        train = partial(train_class_model, text, ClassModelSettings(count=count, order=order))
        train_and_save(context, "class_model", train)
    else:
        settings = LanguageModelSettings(order=order, memory_mb=context.job.memory_mb)
        train_lm(text, settings, context.threads, folder=context.output / "model")
