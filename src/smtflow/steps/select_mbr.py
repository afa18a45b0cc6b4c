"""The minimum Bayes risk choice from each reranked list."""

from smtflow.core.lines import write_lines
from smtflow.decide.mbr import select_mbr
from smtflow.experiment.store import read_json, write_json
from smtflow.metrics.bleu import Bleu
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists


def run(context: Context) -> None:
    lists, metric = Lists.load(context), Bleu(EvaluateSettings(**context.settings["evaluate"]))
    scale = read_json(context.parent("scale") / "scale.json")["scale"]
    rows = select_mbr(lists.nbest, lists.rendered, scale, metric, context.threads)
    write_lines(context.output / "best.txt", (lists.rendered[row] for row in rows))
    write_json(context.output / "ranks.json", (rows - lists.nbest.offsets[:-1]).tolist())
