"""How the final rule was chosen, and what abstaining on low confidence buys."""

from collections.abc import Sequence
from typing import Any

from smtflow.report.plots import Line, Plot, colour
from smtflow.report.results import METRICS, Evaluation, Run, by_test_text

TITLE = "Decisions"


def _line(evaluation: Evaluation, curve: list[dict[str, float]], metric: str) -> Line:
    shares, scores = [100 * point["share"] for point in curve], [point[metric] for point in curve]
    return Line(evaluation.run.name, colour(evaluation.run.position), shares, scores)


def _test_set(title: str, evaluations: list[Evaluation]) -> dict[str, Any]:
    plots = []
    for metric, label in METRICS.items():
        lines = [
            _line(each, each.coverage["curve"], metric)
            for each in evaluations
            if each.coverage and each.signature(metric) == evaluations[0].signature(metric)
        ]
        plots.append(Plot(f"{label} of the lines answered", "lines answered, %", label, lines))
    return {"title": title, "evaluations": evaluations, "plots": plots}


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    groups = by_test_text(runs).items()
    return {
        "rules": list(dict.fromkeys(rule for run in runs for rule in run.rule_choice["trials"])),
        "test_sets": [_test_set(title, group) for title, group in groups if group[0].coverage],
    }
