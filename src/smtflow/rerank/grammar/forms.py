"""What the grammar models see of a word. Strings become codes by a checksum, so new words need no table."""

from collections.abc import Iterable
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.factors.induced import SUFFIX_MARK
from smtflow.morph.words import fold

TAG_FACTORS = ("tag", "features")
STEM_LETTERS = 4
_ENDING_LETTERS = 3
_COMMON_WORDS = 100
_LONGEST_ENDING = 5
_INNER_TRIGRAMS = 7


def codes_of(strings: Iterable[str]) -> np.ndarray:
    """uint32, and 0 for an empty string."""
    return np.fromiter(map(crc32, map(str.encode, strings)), np.uint32)


def paired(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first * np.uint32(0x9E3779B1) + second


def factor_codes(text: Annotated, names: Iterable[str]) -> np.ndarray:
    """One code for each token, from those of the factors that the text has."""
    codes = np.zeros(len(text.words.sentences.values), np.uint32)
    for factor in (text.factors[name] for name in names if name in text.factors):
        codes = paired(codes, codes_of(factor.vocab.words)[factor.sentences.values])
    return codes


def common_words(text: Text) -> Vocab:
    """They stand in for the function words. A small vocabulary keeps most of its words as endings."""
    counts = np.bincount(text.sentences.values)
    size = min(_COMMON_WORDS, np.count_nonzero(counts) // 4)
    return text.vocab.subset(np.argsort(-counts, kind="stable")[:size])


def _endings(words: Vocab, common: Vocab) -> list[str]:
    pairs = zip(words.words, common.ids_of(words).tolist(), strict=True)
    return [SUFFIX_MARK + fold(word)[-_ENDING_LETTERS:] if rank == ABSENT else word for word, rank in pairs]


def as_endings(text: Text, common: Vocab) -> Text:
    """Common words stand for themselves."""
    vocab, ids = Vocab.build(_endings(text.vocab, common))
    return Text(vocab, Ragged(ids.values[text.sentences.values], text.sentences.offsets))


def spelling_codes(text: Annotated) -> np.ndarray:
    """[vocabulary, parts]: each word, its stem, endings, tags, and trigrams, which find inner suffixes."""
    words, tags = list(map(fold, text.words.vocab.words)), np.zeros(len(text.words.vocab), np.uint32)
    tags[text.words.sentences.values] = factor_codes(text, TAG_FACTORS)
    tails = [word[STEM_LETTERS - 1 :] for word in words]
    columns = [tags, codes_of(f" {word} " for word in words)]
    columns.append(codes_of(f" {word[:STEM_LETTERS]}" for word in words))
    columns += [codes_of(f"{word[-size:]} " for word in words) for size in range(1, _LONGEST_ENDING + 1)]
    columns += [codes_of(tail[-4 - back : -1 - back] for tail in tails) for back in range(_INNER_TRIGRAMS)]
    return np.column_stack(columns)


class Forms(NamedTuple):
    """Each array but `offsets` has a value for each token."""

    offsets: np.ndarray
    words: np.ndarray
    endings: np.ndarray
    short_endings: np.ndarray
    tags: np.ndarray
    is_common: np.ndarray
    is_punctuation: np.ndarray

    @classmethod
    def of(cls, text: Annotated, common: Vocab) -> Self:
        vocab, tokens = text.words.vocab, text.words.sentences.values
        words = list(map(fold, vocab.words))
        return cls(
            text.words.sentences.offsets,
            codes_of(words)[tokens],
            codes_of(_endings(vocab, common))[tokens],
            codes_of(word[1 - _ENDING_LETTERS :] for word in words)[tokens],
            factor_codes(text, TAG_FACTORS),
            (common.ids_of(vocab) != ABSENT)[tokens],
            np.array([not any(map(str.isalnum, word)) for word in words], np.bool_)[tokens],
        )
