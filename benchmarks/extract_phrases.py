"""Phrase extraction from Moses's links for Multi30k: its cost, and its agreement with Moses's tables."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measure import SMTFLOW, measure, parser

from smtflow.core.lines import iter_lines, read_parallel
from smtflow.core.links import Links
from smtflow.core.text import Bitext
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.moses_format import read_phrase_table

TOLERANCE = 1e-4
SCORES = ("p(f|e)", "lex(f|e)", "p(e|f)", "lex(e|f)")

Entries = dict[tuple[str, str], list[str]]


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of a second run, when the kernels are loaded."""
    work()
    start = time.process_time()
    work()
    return time.process_time() - start


def read_entries(path: Path, wanted: set[str]) -> Entries:
    """The entries whose source phrase is wanted, read without the code under test."""
    lines = (line.split(" ||| ") for line in iter_lines(path))
    return {(source, target): rest for source, target, *rest in lines if source in wanted}


def compare_numbers(ours: Entries, theirs: Entries, field: int, names: tuple[str, ...]) -> None:
    shared = [pair for pair in theirs if pair in ours]
    mine, other = (np.array([side[pair][field].split() for pair in shared], float) for side in (ours, theirs))
    for name, errors in zip(names, np.abs(mine / other - 1).T, strict=True):
        print(f"  {name}: {(errors < TOLERANCE).mean():.3%} agree; largest relative error {errors.max():.1e}")


def compare(folder: Path, table: Path, reordering: Path) -> None:
    # Moses's tables are filtered to the phrases of its input.
    sentences = [line.split() for line in iter_lines(folder / "input.de")]
    wanted = {
        " ".join(words[start:end])
        for words in sentences
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
    }
    ours, theirs = read_entries(table, wanted), read_entries(folder / "phrase-table.gz", wanted)
    shared = ours.keys() & theirs.keys()
    print(f"pairs for Moses's input: {len(ours)} ours, {len(theirs)} Moses's, {len(shared)} shared")
    compare_numbers(ours, theirs, 0, SCORES)
    compare_numbers(ours, theirs, 2, ("count(e)", "count(f)", "count(f, e)"))
    print(f"  links: {np.mean([ours[pair][1] == theirs[pair][1] for pair in shared]):.3%} agree")
    orientations = tuple(
        f"{kind} to {side}" for side in ("previous", "next") for kind in ("monotone", "swap", "discontinuous")
    )
    theirs = read_entries(folder / "reordering-table.gz", wanted)
    compare_numbers(read_entries(reordering, wanted), theirs, 0, orientations)


def main() -> None:
    folder = parser(__doc__).parse_args().data / "moses-multi30k"
    files = [folder / f"train.{name}.xz" for name in ("de", "en", "links")]
    source, target, link_lines = read_parallel(files)
    bitext, links = Bitext.from_lines(source, target), Links.from_lines(link_lines)
    with tempfile.TemporaryDirectory() as scratch:
        table, reordering = Path(scratch, "phrase-table"), Path(scratch, "reordering-table")
        command = [*SMTFLOW, "extract-phrases", *files, "-o", table, "--reordering", reordering]
        measure(command)  # Compiles the kernels if need be.
        print(f"the command, writing both tables: {measure(command)}")
        compare(folder, table, reordering)
    print(f"extract_phrases: {cpu_seconds(lambda: extract_phrases(bitext, links)):.2f} CPU s")
    moses_tables = folder / "phrase-table.gz", folder / "reordering-table.gz"
    print(f"reading Moses's two tables: {cpu_seconds(lambda: read_phrase_table(*moses_tables)):.2f} CPU s")


if __name__ == "__main__":
    main()
