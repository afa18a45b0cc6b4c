"""Tokens that translation must not change: numbers, URLs, placeholders and tags."""

import re
import unicodedata
from collections import Counter

import numpy as np
import regex

from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Text
from smtflow.text.marks import JOINER, SPACE
from smtflow.text.splitting import LITERAL, TAG

_is_literal = regex.compile(f"{LITERAL}|{TAG}", regex.V1).fullmatch
_is_filled_in_order = re.compile(r"%[^%$(]*[a-zA-Z@]|\{(?:[:!][^{}]*)?\}").fullmatch
_DIGITS = re.compile(r"\d+")
_ASCII_SEPARATORS = str.maketrans("．，٫٬", ".,.,")


def literal_of(token: str) -> str:
    """The URL, placeholder or tag that the token is, without its joiners; otherwise nothing."""
    bare = token.strip(JOINER)
    return bare if not bare.isalnum() and _is_literal(bare.replace(SPACE, " ")) else ""


def is_tag(token: str) -> bool:
    return literal_of(token).startswith("<")


def is_filled_in_order(token: str) -> bool:
    """Whether it is a placeholder such as `%s` or `{}`, which takes its value by its place among its kind."""
    return bool(_is_filled_in_order(literal_of(token)))


def _in_digits(text: str, zero: str) -> str:
    return _DIGITS.sub(lambda run: "".join(chr(ord(zero) + unicodedata.decimal(c)) for c in run[0]), text)


def invariants(token: str) -> str:
    """What a translation must keep of the token, as words: a literal, or its runs of digits in ASCII.

    So `1.000,5` may become `1,000.5`. A tag keeps its joiners, which say what it clings to.
    """
    if token.isalpha():
        return ""
    if literal := literal_of(token):
        return token if literal.startswith("<") else literal
    return _in_digits(" ".join(_DIGITS.findall(token)), "0")


def as_copied(token: str, zero: str) -> str:
    """The token as it stands, with any number in the digits that start at `zero`."""
    if literal_of(token) or not _DIGITS.search(token):
        return token
    return _in_digits(token.translate(_ASCII_SEPARATORS) if zero == "0" else token, zero)


def usual_zero(text: Text) -> str:
    """The zero of the digits that the text uses most."""
    zeros = Counter({"0": 0})
    counts = np.bincount(text.sentences.values, minlength=len(text.vocab)).tolist()
    for word, count in zip(text.vocab.words, counts, strict=True):
        if not word.isalpha() and (run := _DIGITS.search(word)) and not literal_of(word):
            zeros[chr(ord(run[0][0]) - unicodedata.decimal(run[0][0]))] += count
    return zeros.most_common(1)[0][0]


def for_each_token(text: Text, flags: list[bool]) -> np.ndarray:
    return np.array(flags, np.bool_)[text.sentences.values]


def walls_of(sources: Text) -> np.ndarray:
    """Whether each token is a tag, or a placeholder that is filled in order. Nothing moves across those."""
    words = sources.vocab.words
    in_order = Ragged(
        for_each_token(sources, list(map(is_filled_in_order, words))), sources.sentences.offsets
    )
    # The first of a sentence may move, as long as it stays ahead of the second.
    before = offsets_of(in_order.values)
    is_later = before[:-1] > np.repeat(before[in_order.offsets[:-1]], in_order.lengths)
    return for_each_token(sources, list(map(is_tag, words))) | (in_order.values & is_later)
