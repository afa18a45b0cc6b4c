"""Each decision's translation of a test set, as `<decision>.txt`, and its scores."""

from dataclasses import asdict

from smtflow.core.lines import read_lines, write_lines
from smtflow.experiment.store import write_json
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.oracle import select_oracle
from smtflow.metrics.score import Scorer
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.sets import read_set


def run(context: Context) -> None:
    test, settings = read_set(context), EvaluateSettings(**context.settings["evaluate"])
    outputs = {
        decision: read_lines(context.parent(decision) / "best.txt")[: len(test)]
        for decision in ("first", "reranked", "mbr")
    }
    lists = Lists.load(context, "reranked", sentences=len(test))
    rows = select_oracle(
        lists.rendered, lists.nbest.offsets, test.references, Bleu(settings), context.threads
    )
    outputs["oracle"] = [lists.rendered[row] for row in rows]

    scorer = Scorer(test.references, settings)
    scores = {decision: asdict(scorer(lines)) for decision, lines in outputs.items()}
    outputs["final"], scores["final"] = outputs["mbr"], scores["mbr"]
    for decision, lines in outputs.items():
        write_lines(context.output / f"{decision}.txt", lines)
    write_json(context.output / "scores.json", scores)
