"""Which script a text or a word is written in. Nothing here runs or imports a kernel."""

import unicodedata
from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from smtflow.core.text import Bitext, Text

_SAMPLE_TOKENS = 5000
# Japanese mixes these in every sentence, so they count as one script.
_WRITTEN_WITH_HAN = frozenset(("HIRAGANA", "KATAKANA", "IDEOGRAPHIC"))
_INSIDE_WORDS = frozenset("\u200c\u200d'’-")


def name_prefix(letter: str) -> str:
    """The first word of a letter's Unicode name, which is its script. NFKC makes full-width letters Latin."""
    return unicodedata.name(unicodedata.normalize("NFKC", letter)[0], "").partition(" ")[0]


@cache
def letter_script(letter: str) -> str:
    """Such as `LATIN` or `KATAKANA`; empty for a non-letter."""
    if not letter.isalpha():
        return ""
    script = name_prefix(letter).partition("-")[0]
    return "" if script == "COMBINING" else script


def word_script(word: str) -> str:
    """The one script of a word's letters, with kana as `CJK`. Empty for a number, placeholder or mixture."""
    if not word[:1].isalpha():
        return ""
    scripts = set()
    for letter in word:
        if script := letter_script(letter):
            scripts.add("CJK" if script in _WRITTEN_WITH_HAN else script)
        elif letter not in _INSIDE_WORDS and unicodedata.category(letter)[0] not in "LM":
            return ""
    scripts.discard("MODIFIER")
    return scripts.pop() if len(scripts) == 1 else ""


def usual_script(text: "Text") -> str:
    """The script of the most letters, in a sample of the tokens; empty if it has no words."""
    tokens = text.sentences.values
    if len(tokens) > _SAMPLE_TOKENS:
        # A fixed stride could fall on the same column of every line.
        tokens = tokens[np.random.default_rng(0).integers(len(tokens), size=_SAMPLE_TOKENS)]
    letters: Counter[str] = Counter()
    for word_id, count in Counter(tokens.tolist()).items():
        word = text.vocab[word_id]
        letters[word_script(word)] += count * len(word)
    return max(filter(None, letters), key=letters.__getitem__, default="")


def in_script(word: str, script: str) -> bool:
    """Whether a word is written wholly in `script`, as `usual_script` names it."""
    return bool(script) and word_script(word) == script


def scripts_differ(bitext: "Bitext") -> bool:
    """Whether each side has a usual script, and not the same one."""
    source, target = usual_script(bitext.source), usual_script(bitext.target)
    return bool(source and target) and source != target
