"""The phrase table, with its reordering scores."""

import logging

from smtflow.core.model_files import load_model, save_model
from smtflow.phrases.counts import PhraseCounts
from smtflow.phrases.scoring import score_phrases
from smtflow.settings.phrases import PhraseSettings
from smtflow.steps.context import Context
from smtflow.steps.count_phrases_shard import own_counts

_log = logging.getLogger(__name__)


def run(context: Context) -> None:
    counts = [load_model(PhraseCounts, shard / "counts") for shard in context.parts()] or [
        own_counts(context)
    ]
    table = score_phrases(counts, PhraseSettings(**context.settings["phrases"]), context.threads)
    save_model(table, context.output / "table")
    _log.info("%d phrase pairs", len(table))
