"""The phrase table, with its reordering scores."""

import logging

from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.phrases.extract import extract_phrases
from smtflow.settings.phrases import PhraseSettings
from smtflow.steps.context import Context

_log = logging.getLogger(__name__)


def run(context: Context) -> None:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    links = load_model(Links, context.parent("links") / "links")
    table = extract_phrases(bitext, links, PhraseSettings(**context.settings["phrases"]), context.threads)
    save_model(table, context.output / "table")
    _log.info("%d phrase pairs", len(table))
