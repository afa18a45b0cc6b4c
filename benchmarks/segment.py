"""Boundary F1 against the Morpho Challenge gold, and the cost of training.

The gold's first line and every second one after it are dev, on which the defaults were chosen.
"""

import tempfile
from itertools import accumulate
from pathlib import Path

from measure import SMTFLOW, measure, parser

from smtflow.core.lines import iter_raw_lines, write_lines

MORFESSOR_F1 = {"en": 66.1, "tr": 57.1}


def cuts(segmentation: str) -> set[int]:
    return set(accumulate(map(len, segmentation.split()[:-1])))


def boundary_f1(gold: list[list[str]], guesses: dict[str, str]) -> float:
    """Micro-averaged, each word against its closest gold alternative."""
    hits = total = 0
    for word, alternatives in gold:
        guess = cuts(guesses[word])
        truth = min(map(cuts, alternatives.split(", ")), key=lambda option: len(option ^ guess))
        hits, total = hits + len(truth & guess), total + len(truth) + len(guess)
    return 200 * hits / total


def run(data: Path, language: str, method: str, scratch: Path) -> None:
    gold = [line.split("\t") for line in iter_raw_lines(data / f"gold.{language}.tsv")]
    words, asked, model, answers = (scratch / name for name in ("words", "asked", "model", "answers"))
    write_lines(asked, (word for word, _ in gold))
    write_lines(words, [*iter_raw_lines(data / f"wordlist.{language}.tsv"), *iter_raw_lines(asked)])
    train = [*SMTFLOW, "segment", "train", "--method", method, "-o", model]
    apply = [*SMTFLOW, "segment", "apply", model]
    # A small run first, so that the timings leave out compiling.
    measure([*train, asked])
    measure(apply, asked)
    training, applying = measure([*train, words]), measure(apply, asked, answers)
    guesses = dict(line.split("\t") for line in iter_raw_lines(answers))
    whole, dev, test = (boundary_f1(part, guesses) for part in (gold, gold[::2], gold[1::2]))
    print(f"{language}, {method}: F1 {whole:.2f} (dev {dev:.2f}, test {test:.2f})", end="; ")
    print(f"Morfessor Baseline {MORFESSOR_F1[language]}\n  train: {training}\n  apply: {applying}")


def main() -> None:
    data = parser(__doc__).parse_args().data / "morph"
    with tempfile.TemporaryDirectory() as scratch:
        for method in "lexicon", "hmm":
            for language in MORFESSOR_F1:
                run(data, language, method, Path(scratch))


if __name__ == "__main__":
    main()
