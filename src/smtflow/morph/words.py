"""Word lists, and words as rows of letters."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Text

MAX_LETTERS = 50
"""A longer word is not learnt from and stays whole, which keeps probabilities within float64."""

_is_count = re.compile(r"0*[1-9][0-9]{0,14}").fullmatch
_is_csv_row = re.compile(r".+[,;][0-9]+").fullmatch


def read_word_counts(path: str | Path) -> Counter[str]:
    """A word a line, perhaps with a count after a tab. The counts of a repeated word add up."""
    counts: Counter[str] = Counter()
    for number, line in enumerate(iter_raw_lines(path), 1):
        word, _, count = map(normalise, line.partition("\t"))
        if not word and not count:
            continue
        if not word or " " in word:
            raise InputError(
                "this is not one word. Give a word a line, and any count after a tab.", path, number
            )
        if count and not _is_count(count):
            cause = f"the count is {count[:40]!r}. Give a whole number above 0, of up to 15 digits."
            raise InputError(cause, path, number)
        counts[word] += int(count or 1)
    if not counts:
        raise InputError("there are no words here. Give a word a line.", path)
    if all(map(_is_csv_row, counts)):
        raise InputError("the counts follow commas or semicolons. Put a tab before each count.", path)
    return counts


def count_words(text: Text) -> Counter[str]:
    counts = np.bincount(text.sentences.values, minlength=len(text.vocab))
    return +Counter(dict(zip(text.vocab.words, counts.tolist(), strict=True)))


def fold(word: str) -> str:
    """Lower case letter for letter, so that a position in the result is the same one in the word."""
    return word.replace("İ", "i").lower().replace("ς", "σ")


def folded_counts(counts: Mapping[str, int], limit: int) -> dict[str, int]:
    """The `limit` most frequent folded words, shortest first, in an order that is not the input's."""
    folded: Counter[str] = Counter()
    for word, count in counts.items():
        if 0 < len(word) <= MAX_LETTERS and count > 0:
            folded[fold(word)] += count
    if not folded:
        raise InputError(f"there is no word of 1 to {MAX_LETTERS} letters to learn from. Give a word list.")
    kept = sorted(sorted(folded), key=folded.__getitem__, reverse=True)[:limit]
    return {word: folded[word] for word in sorted(kept, key=len)}


def code_points(words: Sequence[str]) -> Ragged:
    letters = np.frombuffer(bytearray("".join(words), "utf-32-le"), np.int32)
    return Ragged(letters, offsets_of([len(word) for word in words]))


def letter_ids(alphabet: np.ndarray, letters: np.ndarray) -> np.ndarray:
    """Each letter's place in a sorted alphabet, or `len(alphabet)` if it is not there."""
    places = np.minimum(alphabet.searchsorted(letters), len(alphabet) - 1)
    return np.where(alphabet[places] == letters, places, len(alphabet)).astype(np.int32)
