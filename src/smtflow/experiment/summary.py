"""What a run prints when it ends."""

import csv
from pathlib import Path

from smtflow.experiment.store import read_json

_TABLES = {
    "scores.tsv": ("experiment", "test_set", "decision", "bleu", "chrf"),
    "seeds.tsv": ("experiment", "test_set", "decision", "seeds", "bleu_mean", "bleu_sd"),
}
_PLACES = {
    "report": "report.html",
    "scores": "scores.tsv",
    "translations": "main/translations",
    "trained system": "main/system",
}


def _table(path: Path, columns: tuple[str, ...]) -> list[str]:
    with path.open(encoding="utf-8", newline="") as stream:
        found = list(csv.DictReader(stream, delimiter="\t"))
    # Every decision of `main`, and the final one of its variants.
    shown = (row for row in found if row["experiment"] == "main" or row["decision"] == "final")
    rows = [columns, *([row[name] for name in columns] for row in shown)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]


def summary(results: Path) -> str:
    tables = [(results / name, columns) for name, columns in _TABLES.items() if (results / name).exists()]
    places = (f"{name + ':':16}{results / path}" for name, path in _PLACES.items())
    choice = read_json(results / "main/build_system/rule.json")
    rule = f"{'final rule:':16}{choice['rule']}"
    return "\n".join([*(line for table in tables for line in _table(*table)), "", rule, *places])
