"""The one use of Moses's factors that we read: target words as `word|class`, with one class for each word."""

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


def split_classes(table: PhraseTable, path: Path) -> tuple[PhraseTable, WordClasses]:
    """The table over plain target words, and their classes."""
    classes: dict[str, str] = {}
    for token in table.target_vocab.words:
        word, _, name = token.rpartition("|")
        if not word or not name:
            raise InputError(f"{token[:40]!r} lacks a factor. Write each target word as `word|class`.", path)
        if classes.setdefault(word, name) != name:
            raise InputError(f"{word[:40]!r} has several second factors. Give each word one class.", path)
    words = Vocab.build(classes)[0]
    names = Text.from_lines([*classes.values(), UNKNOWN_FACTOR])
    return replace(table, target_vocab=words), WordClasses(words, names)
