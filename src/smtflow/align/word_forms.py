"""Words as the aligner sees them. Folding case and cutting endings pools the counts of rare forms."""

import re
from collections.abc import Iterable

import numpy as np

from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.settings.align import AlignSettings
from smtflow.text.marks import JOINER

_DIGIT = re.compile(r"\d")


def folded(words: Iterable[str], settings: AlignSettings) -> list[str]:
    """Without the tokeniser's joiners, so that text from any tokeniser looks alike."""
    bare = (word.strip(JOINER) or word for word in words)
    if not settings.lowercase:
        return list(bare)
    # Turkish pairs I with ı and İ with i. With no language given, all four must be one letter.
    return [word.replace("İ", "i").replace("ı", "i").casefold() for word in bare]


def cut(words: list[str], length: int) -> list[str]:
    """Numbers stay whole, as do all words if `length` is 0."""
    if length == 0:
        return words
    return [word[:length] if word.isalpha() or not _DIGIT.search(word) else word for word in words]


def word_forms(words: Iterable[str], settings: AlignSettings) -> list[str]:
    """What Models 1 and 2 see: one form for each word, never empty and never with a space."""
    return cut(folded(words, settings), settings.stem_length)


def form_ids(text: Text, vocab: Vocab, settings: AlignSettings) -> np.ndarray:
    """For each word that the text uses, the id of its form in `vocab`, or `ABSENT`.

    The others are not spelt out, since a decoder's output carries its whole vocabulary.
    """
    used = np.zeros(len(text.vocab), bool)
    used[text.sentences.values] = True
    words = text.vocab.subset(np.flatnonzero(used)).words
    ids = np.full(len(text.vocab), ABSENT, np.int32)
    ids[used] = vocab.encode(word_forms(words, settings)).values
    return ids
