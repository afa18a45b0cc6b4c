"""Accuracy and cost of the joint transliteration model on names, Dakshina and CMUdict."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

from measure import SMTFLOW, measure, parser

from smtflow.core.lines import read_lines, write_lines
from smtflow.translit.pairs import read_pairs

TASKS = ("en-katakana", "dakshina-to-roman", "dakshina-from-roman", "cmudict")


def part_of(entries: list, part: str) -> list:
    """Every tenth entry is test, and the one after it dev."""
    return [
        entry for place, entry in enumerate(entries) if {0: "test", 1: "dev"}.get(place % 10, "train") == part
    ]


def pronunciations(folder: Path) -> dict[str, list[str]]:
    """CMUdict's words, each with all its variants, without stress."""
    entries = defaultdict(list)
    for line in read_lines(folder / "cmudict.dict"):
        word, sounds = line.partition(" #")[0].split(" ", 1)
        entries[re.sub(r"\(\d+\)$", "", word)].append(re.sub(r"\d", "", sounds))
    return entries


def pairs_of(folder: Path, task: str, part: str) -> list[tuple[str, str]]:
    if task == "cmudict":
        entries = part_of(list(pronunciations(folder).items()), part)
        return [(word, sounds) for word, variants in entries for sounds in variants]
    if task == "en-katakana":
        return read_pairs(folder / f"{task}.{part}.tsv")
    pairs = read_pairs(folder / f"dakshina.{part}.tsv")
    return pairs if task == "dakshina-to-roman" else [(roman, native) for native, roman in pairs]


def accuracy(gold: list[tuple[str, str]], output: Path) -> str:
    """Any of a word's gold answers counts."""
    right, answers = set(gold), defaultdict(list)
    for line in output.read_text(encoding="utf-8").splitlines():
        word, answer = line.split("\t")
        answers[word].append((word, answer) in right)
    shares = {k: sum(any(hits[:k]) for hits in answers.values()) / len(answers) for k in (1, 5)}
    return ", ".join(f"top-{k} {share:.2%}" for k, share in shares.items()) + f" of {len(answers)} words"


def run(folder: Path, task: str, part: str, scratch: Path) -> None:
    train, words, model, output = (scratch / f"{task}.{name}" for name in ("tsv", "words", "model", "out"))
    gold = pairs_of(folder, task, part)
    write_lines(train, map("\t".join, pairs_of(folder, task, "train")))
    write_lines(words, dict.fromkeys(word for word, _ in gold))
    training = measure([*SMTFLOW, "transliterate", "train", train, "-o", model, "--threads", 1])
    applying = measure(
        [*SMTFLOW, "transliterate", "apply", model, "--nbest", 5, "--threads", 1], words, output
    )
    print(f"{task} {part}: {accuracy(gold, output)}\n  train: {training}\n  apply: {applying}", flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--part", choices=("dev", "test"), default="test")
    options.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for task in arguments.tasks:
            run(arguments.data / "translit", task, arguments.part, Path(scratch))


if __name__ == "__main__":
    main()
