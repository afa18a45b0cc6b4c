"""The scale of the MBR posterior: as the config gives it, or tuned on the out-of-fold dev lists."""

from dataclasses import asdict

from smtflow.decide.mbr import tune_scale
from smtflow.experiment.store import write_json
from smtflow.metrics.bleu import Bleu
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.sets import read_set


def run(context: Context) -> None:
    choice = {"scale": context.settings["mbr"]["scale"]}
    if choice["scale"] is None:
        lists, metric = Lists.load(context), Bleu(EvaluateSettings(**context.settings["evaluate"]))
        references = read_set(context).references
        choice = asdict(tune_scale(lists.nbest, lists.rendered, references, metric, context.threads))
    write_json(context.output / "scale.json", choice)
