"""The combination of the experiments, against each of them."""

from collections.abc import Sequence
from typing import Any

from smtflow.metrics.bootstrap import Difference
from smtflow.report.results import Run

TITLE = "Combination"


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    if not (tables := runs[0].combinations):
        return {}
    return {"tables": tables, "by_name": {run.name: run for run in runs}, "Difference": Difference}
