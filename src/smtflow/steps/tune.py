"""The decoder's weights, tuned on the dev set."""

from functools import partial

from smtflow.experiment.store import write_json
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.tune import TuneSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.steps.models import analyse, load_decoder
from smtflow.steps.sets import read_set
from smtflow.text.rendering import render
from smtflow.tune.decoder import tune_decoder


def run(context: Context) -> None:
    dev, preprocessor, decoder = read_set(context), load_preprocessor(context), load_decoder(context)
    result = tune_decoder(
        decoder,
        analyse(context, dev.source),
        dev.references,
        partial(render, preprocessor, dev.source),
        TuneSettings(**context.settings["tune"]),
        EvaluateSettings(**context.settings["evaluate"]),
        context.threads,
    )
    write_json(context.output / "weights.json", result.weights)
    write_json(context.output / "history.json", result.history)
