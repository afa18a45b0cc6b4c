"""Scores against gold links, and a few training pairs as matrices, for each distinct set of word links."""

from collections.abc import Sequence
from typing import Any

from smtflow.report.results import Run, sharing

TITLE = "Alignments"


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    groups = sharing(runs, "symmetrize")
    scored = [run for run in runs if "evaluate_links" in run.jobs]
    return {
        "gold": [(run, run.read("evaluate_links", "scores.json")) for run in scored],
        "samples": [(group, group[0].read("analyse_corpus", "alignments.json")) for group in groups],
    }
