"""Selection: target bigram coverage and cost on Europarl, and memory on Hansards and a tenth of it."""

import json
import tempfile
from pathlib import Path

from measure import SMTFLOW, measure, parser

from smtflow.core.lines import iter_raw_lines, write_lines

WORDS = 500_000


def europarl(data: Path, scratch: Path, methods: list[str]) -> None:
    pool = [scratch / f"europarl.{language}" for language in ("fr", "en")]
    for path in pool:
        write_lines(path, iter_raw_lines(data / f"europarl/train{path.suffix}.xz"))
    text, reference = (data / f"newstest/newstest2013.{language}" for language in ("fr", "en"))
    options = ["--for", text, "--reference", reference, "--words", WORDS, "-o", scratch, "--threads", 1]
    for method in methods:
        cost = measure([*SMTFLOW, "select", *pool, *options, "--method", method])
        coverage = json.loads((scratch / "selection.json").read_text())["coverage"]
        shares = ", ".join(f"{side} bigrams {each[1]:.2%}" for side, each in coverage.items())
        print(f"Europarl, {method}: {shares}; {cost}", flush=True)


def hansards(data: Path, scratch: Path) -> None:
    sides = {
        scratch / name: list(iter_raw_lines(data / f"hansards/train.{name}.xz")) for name in ("fr", "en")
    }
    for step in (10, 1):
        for path, lines in sides.items():
            write_lines(path, lines[::step])
        options = ["--for", data / "newstest/newstest2013.fr", "--share", 0.05, "-o", scratch, "--threads", 1]
        print(f"Hansards, 1/{step}: {measure([*SMTFLOW, 'select', *sides, *options])}", flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--methods", nargs="+", default=["fda", "random", "tfidf", "per-sentence", "active"])
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        europarl(arguments.data, Path(scratch), arguments.methods)
        hansards(arguments.data, Path(scratch))


if __name__ == "__main__":
    main()
