"""For each solver, a regression translator whose strength, threshold and weights are chosen on dev."""

from dataclasses import replace

from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.decode.protection import Protection
from smtflow.experiment.store import write_json
from smtflow.lm.model import NgramModel
from smtflow.regress.model import RegressionModel
from smtflow.regress.reference_set import prepare_set
from smtflow.regress.translator import RegressionTranslator, tune_translator
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.regress import GraphSettings, RegressionSettings, RegressOptions
from smtflow.settings.tune import TuneSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.steps.sets import read_set


def run(context: Context) -> None:
    options, preprocessor = RegressOptions(**context.settings["regress"]), load_preprocessor(context)
    settings = RegressionSettings(**options.model_dump(exclude={"solvers", "beam"}))
    model = RegressionModel.build(
        load_model(Bitext, context.parent("train") / "train"), settings, context.threads
    )
    untuned = RegressionTranslator(
        model,
        load_model(NgramModel, context.parent("lm") / "model"),
        GraphSettings(beam=options.beam),
        DecodeSettings(**context.settings["decode"]),
        Protection(preprocessor.target_zero),
    )
    raw, choices = read_set(context), {}
    dev = prepare_set(preprocessor, raw.source, raw.references)
    for solver in dict.fromkeys(options.solvers):
        translator, trials = tune_translator(
            replace(untuned, model=model.with_solver(solver)),
            dev,
            TuneSettings(**context.settings["tune"]),
            EvaluateSettings(**context.settings["evaluate"]),
            context.threads,
        )
        save_model(translator, context.output / solver)
        choices[solver] = {
            "strength": translator.model.settings.strength,
            "threshold": translator.threshold,
            "trials": [trial._asdict() for trial in trials],
        }
    write_json(context.output / "choices.json", choices)
