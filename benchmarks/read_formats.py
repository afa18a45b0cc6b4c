"""Time `smtflow import` on the same Europarl pairs in each format, and translate-toolkit on the TMX."""

import csv
import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from xml.sax.saxutils import escape

from measure import SMTFLOW, measure, parser

from smtflow.core.lines import read_lines, read_parallel

Pair = tuple[str, str]

TMX_UNIT = '<tu><tuv xml:lang="fr"><seg>{}</seg></tuv><tuv xml:lang="en"><seg>{}</seg></tuv></tu>'
XLIFF_UNIT = "<trans-unit><source>{}</source><target>{}</target></trans-unit>"
FORMATS: dict[str, tuple[str, Callable[[Pair], str], str]] = {
    "tsv": ("fr\ten", "\t".join, ""),
    "txt": ("", " ||| ".join, ""),
    "jsonl": ("", lambda pair: json.dumps({"translation": {"fr": pair[0], "en": pair[1]}}), ""),
    "tmx": ("<tmx><body>", lambda pair: TMX_UNIT.format(*map(escape, pair)), "</body></tmx>"),
    "xlf": ("<xliff><file>", lambda pair: XLIFF_UNIT.format(*map(escape, pair)), "</file></xliff>"),
}
TOOLKIT = """
import sys
from translate.storage.tmx import tmxfile
for unit in tmxfile.parsefile(sys.argv[1]).units:
    print(unit.source, unit.target, sep="\\t")
"""


def write_files(pairs: list[Pair], folder: Path) -> list[Path]:
    for suffix, (start, row, end) in FORMATS.items():
        (folder / f"pairs.{suffix}").write_text("\n".join([start, *map(row, pairs), end]), encoding="utf-8")
    with (folder / "pairs.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("fr", "en"), *pairs])
    return sorted(folder.iterdir())


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", type=int, default=300_000)
    arguments = options.parse_args()
    sides = [next((arguments.data / "europarl").glob(f"train.{code}*")) for code in ("fr", "en")]
    pairs = [pair for pair in zip(*read_parallel(sides), strict=True) if all(pair)][: arguments.pairs]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output")
        for path in write_files(pairs, Path(folder)):
            cost = measure([*SMTFLOW, "import", path, "--source", "fr", "--target", "en"], stdout=output)
            is_exact = read_lines(output) == [" ".join(pair) for pair in pairs]
            size = f"{len(pairs):,} pairs, {path.stat().st_size / 1e6:.0f} MB"
            print(f"{path.name}: {size}: {cost}; {'exact' if is_exact else 'DIFFERENT'}")
        print(
            f"translate-toolkit, TMX: {measure([sys.executable, '-c', TOOLKIT, Path(folder, 'pairs.tmx')])}"
        )


if __name__ == "__main__":
    main()
