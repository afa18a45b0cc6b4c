"""What was done to words and their order before decoding, and what became of unknown words."""

from collections.abc import Sequence
from typing import Any

from smtflow.experiment.store import read_json
from smtflow.report.results import Evaluation, Run

TITLE = "Words and order"
CASCADE_RULES = {
    "stagewise": "Best at each stage",
    "first": "Best whole path",
    "sum": "Summed over paths",
    "reranked": "Reranked end to end",
}


def _unknown_words(evaluation: Evaluation) -> dict[str, int]:
    return {name: len(words) for name, words in read_json(evaluation.folder / "unknown_words.json").items()}


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    evaluations = [evaluation for run in runs for evaluation in run.evaluations]
    return {
        "corpora": [
            (run, run.read("segment_corpus", "segmentation.json"), run.read("reorder_corpus", "order.json"))
            for run in runs
        ],
        "unknown": [(each, _unknown_words(each)) for each in evaluations],
        "cascades": [each for each in evaluations if "stagewise" in each.scores],
        "rules": CASCADE_RULES,
    }
