"""`scores.tsv` and `seeds.tsv`."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

from smtflow.report.configs import differing_only_in
from smtflow.report.results import FINAL, METRICS, Run
from smtflow.settings.combine import COMBINED

_HEADER = "experiment\ttest_set\tdecision\tbleu\tchrf\tlength_ratio\tbleu_signature\tchrf_signature"
_SCORES = "{bleu:.2f}\t{chrf:.2f}\t{length_ratio:.3f}\t{bleu_signature}\t{chrf_signature}"
_SUMMARIES: dict[str, Any] = {"mean": fmean, "sd": stdev, "min": min, "max": max}


def score_lines(runs: Sequence[Run]) -> list[str]:
    rows = (
        f"{run.name}\t{evaluation.test_set}\t{decision}\t{_SCORES.format(**scores)}"
        for run in runs
        for evaluation in run.evaluations
        for decision, scores in evaluation.scores.items()
    )
    combined = (
        f"{COMBINED}\t{test_set}\t{FINAL}\t{_SCORES.format(**found['scores'])}"
        for test_set, found in runs[0].combinations.items()
    )
    return [_HEADER, *rows, *combined]


def seed_rows(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """The spread over tuning seeds, for each group of runs that differ in nothing else."""
    rows = []
    for group in differing_only_in(runs, "tune.seed"):
        for evaluations in zip(*(run.evaluations for run in group), strict=True):
            for decision in evaluations[0].scores:
                row = {"experiment": group[0].name, "test_set": evaluations[0].test_set, "decision": decision}
                spread = {
                    f"{metric}_{name}": summary([each.scores[decision][metric] for each in evaluations])
                    for metric in METRICS
                    for name, summary in _SUMMARIES.items()
                }
                rows.append(row | {"seeds": len(group)} | spread)
    return rows


def seed_lines(rows: Sequence[dict[str, Any]]) -> list[str]:
    cells = ([f"{v:.2f}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows)
    return ["\t".join(rows[0]), *map("\t".join, cells)]
