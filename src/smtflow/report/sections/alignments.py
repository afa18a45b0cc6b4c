"""A few training pairs as matrices, for each distinct set of word links."""

from collections.abc import Sequence
from typing import Any

from smtflow.report.results import Run, sharing

TITLE = "Alignments"


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    groups = sharing(runs, "symmetrize")
    return {"samples": [(group, group[0].read("analyse_corpus", "alignments.json")) for group in groups]}
