"""An experiment's translation of the dev set by its final rule, reranked out of fold."""

from dataclasses import asdict

from smtflow.core.lines import write_lines
from smtflow.core.model_files import load_model
from smtflow.decide.decision import Decision, Reranked, rows_by_rule
from smtflow.decide.mbr import MbrRule
from smtflow.experiment.store import write_json
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.sets import read_set


def run(context: Context) -> None:
    dev, mbr = Lists.load(context), load_model(MbrRule, context.parent("scale") / "rule")
    rule = load_model(Decision, context.parent("decision") / "decision").rule
    rows = rows_by_rule(rule, Reranked(dev.sources, dev.nbest, dev.rendered), mbr, context.threads)
    write_lines(context.output / "final.txt", (dev.rendered[row] for row in rows))
    write_json(context.output / "text.json", asdict(read_set(context)))
