"""The minimum Bayes risk choice from each reranked list."""

from smtflow.core.lines import write_lines
from smtflow.core.model_files import load_model
from smtflow.decide.mbr import MbrRule
from smtflow.experiment.store import write_json
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists


def run(context: Context) -> None:
    lists, rule = Lists.load(context), load_model(MbrRule, context.parent("scale") / "rule")
    rows = rule.choose(lists.nbest, lists.rendered, context.threads).rows
    write_lines(context.output / "best.txt", (lists.rendered[row] for row in rows))
    write_json(context.output / "ranks.json", (rows - lists.nbest.offsets[:-1]).tolist())
