"""The training pairs that matter for the source sides of dev and the test sets.

No test reference is an input of this job. Dev's is one only when the parameters are searched for.
"""

import logging

import numpy as np

from smtflow.core.lines import write_lines
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.experiment.store import write_json
from smtflow.select.search import search_decay
from smtflow.select.selection import select_rows
from smtflow.settings.select import DecaySettings, SelectSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.steps.sets import read_held_out_source, read_named_source, read_set

_log = logging.getLogger(__name__)


def _sources(context: Context) -> list[str]:
    sets = [read_held_out_source(context, stem) for stem in context.settings["held_out_sources"]]
    sets += [read_named_source(text) for name, text in sorted(context.job.inputs.items()) if name != "set"]
    return [line for lines in sets for line in lines]


def run(context: Context) -> None:
    pool, preprocessor = (
        load_model(Bitext, context.parent("preprocessor") / "train"),
        load_preprocessor(context),
    )
    settings, pool_words = SelectSettings(**context.settings["select"]), len(pool.source.sentences.values)
    if context.settings["search"]:
        raw = read_set(context)
        dev = Bitext(preprocessor.prepare_source(raw.source), preprocessor.prepare_target(raw.references[0]))
        settings = search_decay(pool, dev, settings.budget(pool_words), settings, context.threads)
    text = preprocessor.prepare_source(_sources(context))
    rows = select_rows(pool.source, text, settings, context.settings.get("seed", 0), context.threads)
    kept = np.sort(rows)
    train = Bitext(pool.source.take(kept).compact(), pool.target.take(kept).compact())
    save_model(train, context.output / "train")
    write_lines(context.output / "lines.txt", map(str, rows + 1))
    words = len(train.source.sentences.values)
    parameters = settings.model_dump(include=set(DecaySettings.model_fields))
    summary = {"pairs": len(rows), "words": words, "pool_words": pool_words, "parameters": parameters}
    write_json(context.output / "selection.json", summary)
    _log.info("selected %d of %d pairs, with %d source words", len(rows), len(pool), words)
