"""The one use of Moses's factors that we read: target words as `word|class|...`, with fixed classes."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from smtflow.core.errors import InputError
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.phrases.table import PhraseTable

UNKNOWN_FACTOR = "UNK"
"""What Moses gives a copied word for a factor that the input lacks."""


class WordClasses(NamedTuple):
    words: Vocab
    classes: Text
    """A row for each word, and a last one for unknown words."""

    def model(self, ngrams: NgramModel) -> ClassModel:
        ids = ngrams.word_ids(self.classes.vocab)[self.classes.sentences.values]
        return ClassModel(self.words, ids, ngrams)


def split_classes(table: PhraseTable, count: int, path: Path) -> tuple[PhraseTable, list[WordClasses]]:
    """The table over plain target words, and their classes in each of `count` further factors."""
    classes: dict[str, list[str]] = {}
    for token in table.target_vocab.words:
        word, *names = token.rsplit("|", count)
        if not word or len(names) < count or not all(names):
            shape = "word" + "|class" * count
            raise InputError(f"{token[:40]!r} lacks a factor. Write each target word as `{shape}`.", path)
        if classes.setdefault(word, names) != names:
            raise InputError(f"{word[:40]!r} has several classes in one factor. Give each word one.", path)
    words = Vocab.build(classes)[0]
    factors = zip(*classes.values(), [UNKNOWN_FACTOR] * count, strict=True)
    return replace(table, target_vocab=words), [WordClasses(words, Text.from_lines(f)) for f in factors]
