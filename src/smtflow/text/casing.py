"""The case of a sentence's first word: finding that word, and changing its first letter."""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import regex

from smtflow.core.lines import normalise
from smtflow.core.text import Text
from smtflow.text.marks import JOINER
from smtflow.text.splitting import TAG, hold_spaces, split_word

# Turkish has ı in a quarter of its words. A text that only quotes Turkish names stays far below this.
_DOTLESS_SHARE = 0.02

_is_opener = re.compile(rf"{JOINER}?(?:{TAG}|<\S+=\S+>){JOINER}?|\W+").fullmatch
_is_plain_word = regex.compile(rf"\p{{L}}[\p{{L}}\p{{M}}\p{{N}}\p{{Cf}}]*(?:['’]{JOINER}?)?").fullmatch


class Start(IntEnum):
    UPPER = 0
    LOWER = 1
    CASELESS = 2


def is_opener(token: str) -> bool:
    """Whether a sentence's first word is still to come after this token: punctuation, or a tag."""
    return not token.isalpha() and _is_opener(token) is not None


def start_of_token(token: str) -> Start:
    """URLs, placeholders and numbers are caseless, as are words of scripts that have no capitals."""
    if not (token.isalpha() or _is_plain_word(token)):
        return Start.CASELESS
    if token[0].istitle():
        return Start.UPPER
    return Start.LOWER if token[0].title() != token[0] else Start.CASELESS


def start_of_raw_line(line: str) -> Start:
    words = hold_spaces(normalise(line)).split(" ")
    tokens = (token for word in words if word for token in split_word(word).split(" "))
    return next((start_of_token(token) for token in tokens if not is_opener(token)), Start.CASELESS)


def next_words(text: Text, positions: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each position among the text's tokens, the first from there that is no opener; else its end."""
    openers = np.array([is_opener(word) for word in text.vocab.words], np.bool_)
    positions = positions.copy()
    moving = np.arange(len(positions))
    while len(moving):
        moving = moving[positions[moving] < ends[moving]]
        moving = moving[openers[text.sentences.values[positions[moving]]]]
        positions[moving] += 1
    return positions


def first_words(text: Text) -> tuple[np.ndarray, np.ndarray]:
    """The lines that have a first word, and its position among the text's tokens."""
    offsets = text.sentences.offsets
    positions = next_words(text, offsets[:-1], offsets[1:])
    lines = np.flatnonzero(positions < offsets[1:])
    return lines, positions[lines]


def starts_of_lines(text: Text) -> np.ndarray:
    lines, positions = first_words(text)
    distinct, which = np.unique(text.sentences.values[positions], return_inverse=True)
    words = text.vocab.words
    starts = np.full(len(text), Start.CASELESS, np.int64)
    starts[lines] = np.array([start_of_token(words[word]) for word in distinct.tolist()], np.int64)[which]
    return starts


@dataclass(frozen=True)
class Alphabet:
    dotless_i: bool
    """Whether I pairs with ı and İ with i, as in Turkish and Azerbaijani."""

    @classmethod
    def of(cls, text: Text) -> "Alphabet":
        dotless = np.array(["ı" in word for word in text.vocab.words], np.bool_)[text.sentences.values]
        return cls(bool(np.count_nonzero(dotless) > _DOTLESS_SHARE * len(dotless)))

    def lower(self, word: str) -> str:
        return (word.replace("I", "ı") if self.dotless_i else word).replace("İ", "i").lower()

    def other_case(self, token: str) -> str:
        """The token with its first letter in the other case. `NATO`, `iPhone` and URLs have no other."""
        start, first, rest = start_of_token(token), token[0], token[1:]
        if start == Start.CASELESS or rest != rest.lower():
            return token
        if start == Start.UPPER:
            return self.lower(first) + rest
        return ("İ" if self.dotless_i and first == "i" else first.title()) + rest

    def capitalize(self, line: str) -> str:
        """A token line with a capital on its first word."""
        tokens = line.split(" ")
        for position, token in enumerate(tokens):
            if token and not is_opener(token):
                if start_of_token(token) == Start.LOWER:
                    tokens[position] = self.other_case(token)
                break
        return " ".join(tokens)
