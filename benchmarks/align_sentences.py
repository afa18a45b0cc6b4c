"""Sentence alignment: strict F1, the calibration of the confidence, and the command's cost beside hunalign's.

Literary translation is imitated by merging and dropping lines of parallel text, until 60% of beads are 1-1.
"""

import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measure import SMTFLOW, Cost, measure, parser

from smtflow.core.lines import iter_lines, read_lines, write_lines
from smtflow.sentalign.splitting import join_text

Bead = tuple[tuple[int, ...], tuple[int, ...]]
Pairs = Sequence[tuple[str, str]]

SHAPES = {
    (1, 1): 60, (1, 2): 11, (2, 1): 11, (2, 2): 3, (1, 3): 2.5, (3, 1): 2.5, (1, 4): 0.75, (4, 1): 0.75,
    (2, 3): 1, (3, 2): 1, (3, 3): 0.5, (1, 0): 3, (0, 1): 3,
}  # fmt: skip
CONFIDENCE_BINS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
HUNALIGN_SENTENCES = 10_000
"""Its memory grows with the square of the length."""


class Document(NamedTuple):
    source: list[str]
    target: list[str]
    gold: set[Bead]


def read_beads(path: Path) -> dict[Bead, float]:
    """The beads that have both sides, and their confidences."""
    fields = ([json.loads(field) for field in f"{line}:1".split(":")] for line in read_lines(path))
    return {(tuple(source), tuple(target)): rest[0] for source, target, *rest in fields if source and target}


def parallel(folder: Path, names: Sequence[str], source: str, target: str) -> Pairs:
    sides = [chain(*[iter_lines(folder / name.format(code)) for name in names]) for code in (source, target)]
    return [pair for pair in islice(zip(*sides, strict=True), 110_000) if all(pair)]


def merged_and_dropped(pairs: Pairs, seed: int) -> Document:
    """An m-n bead takes m + n - 1 lines, and each gap between them ends a sentence on one side only."""
    chance, document, start = random.Random(seed), Document([], [], set()), 0
    sides = document.source, document.target
    while True:
        (shape,) = chance.choices(list(SHAPES), list(SHAPES.values()))
        size = max(sum(shape) - 1, 1)
        lines, start = pairs[start : start + size], start + size
        if len(lines) < size:
            return document
        gaps = chance.sample(range(1, size), size - 1)
        source, target = (tuple(range(len(sides[side]), len(sides[side]) + shape[side])) for side in range(2))
        for side, cuts in enumerate((gaps[: max(shape[0] - 1, 0)], gaps[max(shape[0] - 1, 0) :])):
            spans = pairwise([0, *sorted(cuts), size]) if shape[side] else ()
            sides[side].extend(join_text([line[side] for line in lines[slice(*span)]]) for span in spans)
        if source and target:
            document.gold.add((source, target))


def line_for_line(pairs: Pairs) -> Document:
    source, target = map(list, zip(*pairs, strict=True))
    return Document(source, target, {((line,), (line,)) for line in range(len(pairs))})


def without_target(document: Document, start: int, end: int) -> Document:
    gold = {
        (source, tuple(line - (end - start) * (line >= end) for line in target))
        for source, target in document.gold
        if target[-1] < start or target[0] >= end
    }
    return Document(document.source, document.target[:start] + document.target[end:], gold)


def quality_sets(data: Path, part: str, seed: int) -> Iterator[tuple[str, list[Document]]]:
    names = sorted(path.with_suffix("") for path in (data / "textberg").glob(f"{part}*.beads"))
    yield (
        "Text+Berg",
        [
            Document(
                read_lines(f"{name}.de"), read_lines(f"{name}.fr"), set(read_beads(Path(f"{name}.beads")))
            )
            for name in names
        ],
    )
    news = parallel(data / "ntrex", ["newstest2019.{}"], "zh", "en")
    yield "NTREX zh-en", [merged_and_dropped(news[:1000] if part == "dev" else news[1000:], seed)]
    yield "Kyoto ja-en", [merged_and_dropped(parallel(data / "kyoto", [f"{part}.{{}}"], "ja", "en"), seed)]


def long_sets(data: Path, seed: int) -> Iterator[tuple[str, list[Document]]]:
    bible = line_for_line(parallel(data / "bible", ["train.{}.xz", "dev.{}", "test.{}"], "en", "hi"))
    yield "Bible en-hi, line for line", [bible]
    yield "Bible en-hi, 5,000 lines missing", [without_target(bible, 9_000, 14_000)]
    debates = merged_and_dropped(parallel(data / "europarl", ["train.{}.xz"], "fr", "en"), seed)
    for size in (7_000, 70_000):
        gold = {bead for bead in debates.gold if bead[0][-1] < size}
        last_source, last_target = (side[-1] + 1 for side in max(gold))
        yield (
            f"Europarl fr-en, {size:,} sentences",
            [Document(debates.source[:last_source], debates.target[:last_target], gold)],
        )


def run_smtflow(work: Path, method: str) -> Cost:
    command = [*SMTFLOW, "align-sentences", work / "source", work / "target", "--presplit"]
    return measure([*command, "--method", method, "-o", work / "beads"])


def run_hunalign(work: Path, program: Path, documents: int) -> Cost:
    """With no dictionary, in its realigning mode. It writes the cuts between beads."""
    write_lines(work / "dictionary", [])
    costs = []
    for number in map(str, range(documents)):
        sides = work / "source" / number, work / "target" / number
        costs.append(
            measure([program, "-utf", "-realign", work / "dictionary", *sides], stdout=work / "cuts")
        )
        cuts = [list(map(int, line.split()[:2])) for line in read_lines(work / "cuts")]
        beads = (
            ":".join(str([*range(*span)]) for span in zip(*ends, strict=True)) for ends in pairwise(cuts)
        )
        write_lines(work / "beads" / f"{number}.beads", beads)
    cpu_seconds, wall_seconds, megabytes = zip(*map(astuple, costs), strict=True)
    return Cost(sum(cpu_seconds), sum(wall_seconds), max(megabytes))


def judged_beads(work: Path, documents: Sequence[Document]) -> np.ndarray:
    """[beads, 2]: the confidence, and whether the bead is in the gold."""
    return np.array(
        [
            (confidence, bead in document.gold)
            for number, document in enumerate(documents)
            for bead, confidence in read_beads(work / "beads" / f"{number}.beads").items()
        ]
    )


def strict_f1(beads: np.ndarray, documents: Sequence[Document]) -> str:
    right, gold = beads[:, 1].sum(), sum(len(document.gold) for document in documents)
    return f"strict F1 {200 * right / (len(beads) + gold):.1f}, recall {100 * right / gold:.2f}"


def reliability(beads: np.ndarray) -> str:
    """The expected calibration error, then each bin's beads, mean confidence and share of right ones."""
    bins = np.digitize(beads[:, 0], CONFIDENCE_BINS)
    groups = [beads[bins == number] for number in np.unique(bins)]
    error = sum(abs(np.subtract(*group.sum(axis=0))) for group in groups) / len(beads)
    table = (f"{len(group)} at {group[:, 0].mean():.2f}: {group[:, 1].mean():.2f}" for group in groups)
    return f"ECE {error:.3f} ({'; '.join(table)})"


def report(name: str, documents: Sequence[Document], peers: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for number, document in enumerate(documents):
            write_lines(work / "source" / str(number), document.source)
            write_lines(work / "target" / str(number), document.target)
        for method in ("lexical", "gale-church"):
            cost, beads = run_smtflow(work, method), judged_beads(work, documents)
            print(
                f"{name}, {method}: {cost}; {strict_f1(beads, documents)}; {reliability(beads)}", flush=True
            )
        if peers and len(documents[0].source) <= HUNALIGN_SENTENCES:
            cost = run_hunalign(work, peers / "hunalign", len(documents))
            print(
                f"{name}, hunalign: {cost}; {strict_f1(judged_beads(work, documents), documents)}", flush=True
            )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--part", choices=("dev", "test"), default="test", help="which documents to judge")
    options.add_argument("--seed", type=int, default=1, help="for merging and dropping lines")
    options.add_argument("--only", default="", help="run the sets whose names hold this")
    arguments = options.parse_args()
    sets = quality_sets(arguments.data, arguments.part, arguments.seed)
    report("Start-up", [line_for_line([("Compile the kernels.", "Compile the kernels.")])], None)
    for name, documents in chain(sets, long_sets(arguments.data, arguments.seed)):
        if arguments.only in name:
            report(name, documents, arguments.peers)


if __name__ == "__main__":
    main()
