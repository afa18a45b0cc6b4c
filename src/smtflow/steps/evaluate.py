"""Each decision's translation of a test set, as `<decision>.txt`, its scores, and what the report shows."""

from dataclasses import asdict

import numpy as np

from smtflow.core.lines import read_lines, write_lines
from smtflow.experiment.store import read_json, write_json
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.oracle import select_oracle
from smtflow.metrics.score import Scorer
from smtflow.report.phrases_used import phrases_used
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import Lists
from smtflow.steps.sets import read_set


def _save_phrases(context: Context, lists: Lists) -> None:
    ranks = read_json(context.parent("mbr") / "ranks.json")[: len(lists.nbest)]
    final = lists.nbest.take_candidates(lists.nbest.offsets[:-1] + ranks, np.arange(len(ranks) + 1))
    write_json(context.output / "phrases.json", phrases_used(lists.sources, final))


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
    measured = {decision: scorer.measure(lines) for decision, lines in outputs.items()}
    outputs["final"], measured["final"] = outputs["mbr"], measured["mbr"]
    for decision, (_, statistics) in measured.items():
        write_lines(context.output / f"{decision}.txt", outputs[decision])
        for metric, values in statistics.items():
            np.save(context.output / f"{decision}.{metric}.npy", np.array(values, np.int32))
    write_json(
        context.output / "scores.json", {name: asdict(scores) for name, (scores, _) in measured.items()}
    )
    write_json(context.output / "text.json", asdict(test))
    _save_phrases(context, lists)
