"""Analogical learning: pronunciation on CMUdict, and unknown Turkish words on the Bible.

Coverage is the share of words with an answer; precision is the share of those whose first answer is right.
"""

import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from measure import SMTFLOW, measure, parser

from smtflow.analogy.learner import answer
from smtflow.analogy.memory import AnalogyMemory
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.links import Links
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.settings.analogy import AnalogySettings, MemorySettings
from smtflow.text.preprocessor import Preprocessor

Pairs = list[tuple[str, str]]
Questions = list[tuple[str, set[str]]]
"""Each input, with the answers that count as right."""

SAMPLE = 2000


def pronunciations(data: Path, split: str) -> tuple[Pairs, Questions]:
    """Every tenth word is test and the next is dev. A word's variants stay together, and any is right."""
    sounds = defaultdict(list)
    for line in read_lines(data / "translit" / "cmudict.dict"):
        word, phones = line.partition(" #")[0].split(" ", 1)
        sounds[re.sub(r"\(\d+\)$", "", word)].append(phones)
    words = list(sounds)
    pairs = [(word, phones) for n, word in enumerate(words) if n % 10 > 1 for phones in sounds[word]]
    asked = random.Random(0).sample(words[split == "dev" :: 10], SAMPLE)
    return pairs, [(word, set(sounds[word])) for word in asked]


def without_stress(pairs: Pairs, questions: Questions) -> tuple[Pairs, Questions]:
    digits = str.maketrans("", "", "012")
    return (
        [(word, phones.translate(digits)) for word, phones in pairs],
        [(word, {phones.translate(digits) for phones in right}) for word, right in questions],
    )


def word_pairs(train: Bitext, links: Links) -> Pairs:
    """Each source word with the target word of the best Dice coefficient over their links."""
    rows = links.row_of_each_value()
    sources, targets = (
        [side.vocab.words[n] for n in side.sentences.values[side.sentences.offsets[rows] + places].tolist()]
        for side, places in zip((train.source, train.target), links.values.T, strict=True)
    )
    source_counts, target_counts = Counter(sources), Counter(targets)
    joint = Counter(pair for pair in zip(sources, targets, strict=True) if all(map(str.isalpha, pair)))
    ranked = sorted(joint, key=lambda pair: joint[pair] / (source_counts[pair[0]] + target_counts[pair[1]]))
    return list(dict(ranked).items())


def unknown_words(data: Path, split: str, train: Bitext, preprocessor: Preprocessor) -> Questions:
    """Each alphabetic token that training never saw. Right is any token of its verse's reference, but for
    the 100 commonest English tokens, which are in a verse by chance."""
    sources = preprocessor.prepare_source(read_lines(data / "bible" / f"{split}.tr")).lines()
    references = preprocessor.prepare_target(read_lines(data / "bible" / f"{split}.en")).lines()
    seen = set(train.source.vocab.words)
    common = {
        train.target.vocab[n] for n, _ in Counter(train.target.sentences.values.tolist()).most_common(100)
    }
    return [
        (word, set(reference.split()) - common)
        for source, reference in zip(sources, references, strict=True)
        for word in source.split()
        if word.isalpha() and word not in seen
    ]


def report(name: str, lists: Sequence[Sequence[str]], questions: Questions) -> None:
    answered = [(answers, right) for answers, (_, right) in zip(lists, questions, strict=True) if answers[0]]
    first = sum(answers[0] in right for answers, right in answered)
    five = sum(not right.isdisjoint(answers[:5]) for answers, right in answered)
    print(
        f"{name}: {len(questions)} words, coverage {len(answered) / len(questions):.1%}, "
        f"precision {first / len(answered):.1%} (in five {five / len(answered):.1%}), "
        f"right of all {first / len(questions):.1%}",
        flush=True,
    )


def score(name: str, memory: AnalogyMemory, questions: Questions, settings: AnalogySettings) -> None:
    words = [word for word, _ in questions]
    answer(memory, words[:5], settings, threads=1)
    start = time.process_time()
    nbest = answer(memory, words, settings, threads=1)
    speed = len(words) / (time.process_time() - start)
    lines = nbest.candidates.lines()
    lists = [lines[nbest.offsets[n] : nbest.offsets[n + 1]] for n in range(len(words))]
    report(f"{name} ({len(memory)} entries, {speed:.0f} words a CPU s)", lists, questions)


def nearest_entry(pairs: Pairs, questions: Questions) -> list[list[str]]:
    """A baseline: the output of the shortest entry among those with the longest start in common."""
    by_start: dict[str, str] = {}
    for word, output in sorted(pairs, key=lambda pair: -len(pair[0])):
        by_start.update((word[:end], output) for end in range(len(word) + 1))
    starts = ([word[:end] for end in range(len(word), -1, -1)] for word, _ in questions)
    return [[next(by_start[start] for start in each if start in by_start)] for each in starts]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("train", type=Path, help="the stored training Bitext of a Bible tr-en run")
    options.add_argument("preprocessor", type=Path, help="its stored Preprocessor")
    options.add_argument("links", type=Path, help="its stored symmetrised Links")
    options.add_argument("--split", choices=("dev", "test"), default="dev")
    arguments = options.parse_args()

    pairs, questions = pronunciations(arguments.data, arguments.split)
    with tempfile.TemporaryDirectory() as folder:
        text, model = Path(folder) / "pairs.tsv", Path(folder) / "model"
        write_lines(text, map("\t".join, pairs))
        print(
            "training:", measure([*SMTFLOW, "analogy", "train", text, "-o", model, "--target-unit", "words"])
        )
        score("CMUdict", load_model(AnalogyMemory, model), questions, AnalogySettings())
    pairs, questions = without_stress(pairs, questions)
    memory = AnalogyMemory.build(pairs, MemorySettings(target_unit="words"))
    score("CMUdict without stress", memory, questions, AnalogySettings())

    train, preprocessor = (
        load_model(Bitext, arguments.train),
        load_model(Preprocessor, arguments.preprocessor),
    )
    pairs = word_pairs(train, load_model(Links, arguments.links))
    questions = unknown_words(arguments.data, arguments.split, train, preprocessor)
    memory = AnalogyMemory.build(pairs)
    score("Turkish", memory, questions, AnalogySettings())
    score("Turkish, known outputs", memory, questions, AnalogySettings(known_outputs=True))
    report("Turkish, nearest entry", nearest_entry(pairs, questions), questions)


if __name__ == "__main__":
    main()
