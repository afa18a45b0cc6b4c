"""Regression translation: each solver and each of its uses, beside the phrase-based system."""

from collections.abc import Sequence
from typing import Any

from smtflow.report.results import Run, sharing

TITLE = "Regression translation"


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    tables = []
    for name in dict.fromkeys(name for run in runs for name in run.test_sets):
        job = f"evaluate_regression/{name}"
        for group in sharing([run for run in runs if job in run.jobs], job):
            scores, choices = (
                group[0].read(job, "scores.json"),
                group[0].read("train_regression", "choices.json"),
            )
            tables.append({"test_set": name, "runs": group, "scores": scores, "choices": choices})
    return {"tables": tables} if tables else {}
