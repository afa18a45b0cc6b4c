"""The phrase table, with its reordering scores."""

import logging

from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.phrases.count_files import load_counts
from smtflow.phrases.extract import score_phrases
from smtflow.phrases.parts import save_parts
from smtflow.phrases.table import PhraseTable
from smtflow.settings.phrases import PhraseSettings
from smtflow.steps.context import Context
from smtflow.steps.count_phrases_shard import own_counts

_log = logging.getLogger(__name__)


def run(context: Context) -> None:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    settings = PhraseSettings(**context.settings["phrases"], memory_mb=context.job.memory_mb)
    shards = [shard / "counts" for shard in context.parts()]
    batches = load_counts(shards) if shards else own_counts(context)
    table = context.output / "table"
    save_parts(score_phrases(bitext, batches, settings, context.threads, context.output), table)
    _log.info("%d phrase pairs", len(load_model(PhraseTable, table)))
