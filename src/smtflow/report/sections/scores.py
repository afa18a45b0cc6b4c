"""Which system is better: scores with their intervals, and paired tests against the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from smtflow.metrics.bootstrap import RESAMPLES, Bootstrap, Difference, Estimate
from smtflow.report.configs import changes
from smtflow.report.results import FINAL, METRICS, Evaluation, Run, by_test_text
from smtflow.report.tables import seed_rows

TITLE = "Scores"


@dataclass(frozen=True)
class Cell:
    estimate: Estimate
    difference: Difference | None
    """From the baseline, if that has the same decision on the same text by the same metric."""

    @property
    def verdict(self) -> str:
        if self.difference and self.difference.is_clear:
            return "better" if self.difference.low > 0 else "worse"
        return "level" if self.difference else ""


@dataclass(frozen=True)
class Row:
    evaluation: Evaluation
    cells: dict[str, dict[str, Cell]]
    """By decision and metric."""

    @property
    def run(self) -> Run:
        return self.evaluation.run

    @property
    def headline(self) -> Cell:
        return self.cells[FINAL]["bleu"]


def _row(evaluation: Evaluation, bootstrap: Bootstrap, baseline: Row | None) -> Row:
    def cell(decision: str, metric: str) -> Cell:
        estimate = bootstrap.estimate(metric, evaluation.statistics(decision, metric))
        if (
            baseline
            and decision in baseline.cells
            and baseline.evaluation.signature(metric) == evaluation.signature(metric)
        ):
            return Cell(estimate, estimate.against(baseline.cells[decision][metric].estimate))
        return Cell(estimate, None)

    return Row(evaluation, {name: {m: cell(name, m) for m in METRICS} for name in evaluation.scores})


def _table(title: str, evaluations: list[Evaluation], baseline: Run) -> dict[str, Any]:
    first, *others = evaluations
    bootstrap = Bootstrap(len(first.text["source"]))
    first_row = _row(first, bootstrap, None)
    baseline_row = first_row if first.run is baseline else None
    rows = [first_row, *(_row(evaluation, bootstrap, baseline_row) for evaluation in others)]
    # A score by another metric has no place in the ranking, so it comes last.
    rows.sort(
        key=lambda row: (
            row.evaluation.signature("bleu") != first.signature("bleu"),
            -row.headline.estimate.score,
        )
    )
    gains = [row.headline.difference for row in rows if row.headline.difference]
    return {
        "title": title,
        "sentences": len(first.text["source"]),
        "references": len(first.text["references"]),
        "rows": rows,
        "baseline": baseline_row,
        "verdicts": {
            verdict: [row for row in rows if row.headline.verdict == verdict]
            for verdict in ("better", "level", "worse")
        },
        "axis": (min([-0.5, *(gain.low for gain in gains)]), max([0.5, *(gain.high for gain in gains)])),
        "decisions": list(dict.fromkeys(name for each in evaluations for name in each.scores)),
        "signatures": {
            label: list(dict.fromkeys(each.signature(metric) for each in evaluations))
            for metric, label in METRICS.items()
        },
    }


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    return {
        "tables": [_table(title, group, runs[0]) for title, group in by_test_text(runs).items()],
        "changes": {run.name: changes(run, runs[0]) for run in runs},
        "seeds": [row for row in seed_rows(runs) if row["decision"] == FINAL],
        "resamples": RESAMPLES,
    }
