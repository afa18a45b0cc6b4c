"""The baseline's resolved config, from which the score tables show only the changes."""

from collections.abc import Sequence
from typing import Any

from smtflow.report.configs import flatten
from smtflow.report.results import Run

TITLE = "Settings"


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    return {"config": flatten(runs[0].config)}
