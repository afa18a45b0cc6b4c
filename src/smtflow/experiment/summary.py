"""What a run prints when it ends."""

import csv
from pathlib import Path

_COLUMNS = ("experiment", "test_set", "decision", "bleu", "chrf")


def summary(results: Path) -> str:
    with (results / "scores.tsv").open(encoding="utf-8", newline="") as stream:
        rows = [
            _COLUMNS,
            *([row[name] for name in _COLUMNS] for row in csv.DictReader(stream, delimiter="\t")),
        ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    places = {
        "scores": results / "scores.tsv",
        "translations": results / "main" / "translations",
        "trained system": results / "main" / "system",
    }
    return "\n".join(
        ["", *table, "", *(f"{name + ':':16}{path.absolute()}" for name, path in places.items()), ""]
    )
