"""The MBR rule. Its scale is as the config gives it, or tuned on the out-of-fold dev lists."""

from dataclasses import asdict

from smtflow.core.model_files import load_model, save_model
from smtflow.decide.mbr import MbrRule
from smtflow.decide.mbr_scale import tune_scale
from smtflow.experiment.store import write_json
from smtflow.phrases.table import PhraseTable
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.mbr import MbrSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.sets import read_set


def run(context: Context) -> None:
    settings, evaluate = (
        MbrSettings(**context.settings["mbr"]),
        EvaluateSettings(**context.settings["evaluate"]),
    )
    rule = MbrRule.build(
        settings, evaluate, table=load_model(PhraseTable, context.parent("phrases") / "table")
    )
    summary = {"scale": settings.scale}
    if settings.scale is None:
        lists, references = Lists.load(context), read_set(context).references
        metric = context.settings["metric"]
        rule, choice = tune_scale(rule, lists.nbest, lists.rendered, references, metric, context.threads)
        summary = asdict(choice)
    save_model(rule, context.output / "rule")
    write_json(context.output / "scale.json", summary)
