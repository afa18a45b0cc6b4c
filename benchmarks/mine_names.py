"""Transliterations mined from the Bible's word links, and how well they spell dev's unknown words."""

import random
import time

from measure import parser

from smtflow.align.training import align_words
from smtflow.core.lines import read_lines
from smtflow.core.text import Text
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.settings.config import PrepareSettings
from smtflow.settings.translit import AnswerSettings, JointSettings
from smtflow.text.scripts import in_script, usual_script
from smtflow.text.tokenizer import tokenize
from smtflow.translit.joint import JointModel, train_joint
from smtflow.translit.mining import mine_pairs


def unknown_words(train: Text, source: Text, references: Text) -> list[tuple[str, set[str]]]:
    """Each unknown token in the usual script, with its reference's words in lower case."""
    script, known = usual_script(train), set(train.vocab.words)
    return [
        (word, set(reference.lower().split()))
        for line, reference in zip(source.lines(), references.lines(), strict=True)
        for word in line.split()
        if word not in known and in_script(word, script)
    ]


def found_shares(model: JointModel, unknown: list[tuple[str, set[str]]]) -> str:
    answers = model.transliterate([word for word, _ in unknown], AnswerSettings(nbest=10), 1)
    hits = [
        [answer.text.lower() in reference for answer in found]
        for found, (_, reference) in zip(answers, unknown, strict=True)
    ]
    return ", ".join(f"top-{k} {sum(any(row[:k]) for row in hits) / len(hits):.1%}" for k in (1, 10))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--languages", nargs=2, default=("hi", "en"))
    options.add_argument("--orders", nargs="+", type=int, default=[JointSettings().order])
    options.add_argument("--epochs", nargs="+", type=int, default=[JointSettings().epochs])
    options.add_argument("--sample", type=int, default=0, help="print this many pairs, to label")
    arguments = options.parse_args()
    train, dev = (
        [read_lines(arguments.data / "bible" / name.format(language)) for language in arguments.languages]
        for name in ("train.{}.xz", "dev.{}")
    )
    corpus = prepare_corpus(Pairs.from_lines(*train), PrepareSettings())
    links = align_words(corpus.train, threads=1).links()
    start = time.process_time()
    pairs = mine_pairs(corpus.train, links, threads=1)
    print(f"{len(pairs)} pairs in {time.process_time() - start:.1f} CPU s")
    print(*map("=".join, random.Random(0).sample(pairs, arguments.sample)))
    unknown = unknown_words(corpus.train.source, corpus.preprocessor.prepare_source(dev[0]), tokenize(dev[1]))
    print(f"{len(unknown)} unknown tokens")
    for order in arguments.orders:
        for epochs in arguments.epochs:
            start = time.process_time()
            model = train_joint(pairs, JointSettings(order=order, epochs=epochs), 1)
            seconds = time.process_time() - start
            print(f"order {order}, {epochs} epochs: {found_shares(model, unknown)}, {seconds:.1f} CPU s")


if __name__ == "__main__":
    main()
