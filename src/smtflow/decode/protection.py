"""Carrying numbers, URLs, placeholders and tags through the search.

A phrase pair is used only if both its sides hold the same of these, in the same order, so none is lost,
changed or invented. One that no pair covers is copied. Tags, and placeholders that are filled in order,
are also walls: nothing is reordered across them, so tags stay nested around their own words.
"""

from dataclasses import dataclass

import numpy as np

from smtflow.core.ragged import offsets_of
from smtflow.core.sequences import SequenceSet
from smtflow.core.text import Text
from smtflow.morph.running_text import is_later_morph
from smtflow.text.intact import as_copied, for_each_token, invariants

# A phrase may lose its digits, as `10 月` does in `October`, if that is its best translation, was seen this
# often, and is this many times as common as all that keep them.
_ATTESTED = 5


def _has_any(text: Text, flags: list[bool]) -> np.ndarray:
    """Whether each row has a word that is flagged."""
    return np.diff(offsets_of(for_each_token(text, flags))[text.sentences.offsets]) > 0


def _mixes_digits_and_letters(text: Text) -> np.ndarray:
    """Whether each phrase has a token such as `3x`."""
    mixed = [
        not word.isalpha() and any(map(str.isdigit, word)) and any(map(str.isalpha, word))
        for word in text.vocab.words
    ]
    return _has_any(text, mixed)


@dataclass(frozen=True)
class Protection:
    zero: str = "0"
    """Of the target language's digits."""

    def copy(self, token: str) -> str:
        """An ending that was cut from its word means nothing alone."""
        return "" if is_later_morph(token) else as_copied(token, self.zero)

    @staticmethod
    def covers(token: str) -> bool:
        return bool(invariants(token))

    @staticmethod
    def allows(sources: Text, targets: Text, phrases: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Whether each target may translate its source, `sources[phrases]`. Each one's likeliest is first."""
        kept = Text.concatenate([sources.map_words(invariants), targets.map_words(invariants)])
        rows = kept.sentences
        only_digits = ~_has_any(kept, [not word.isdigit() for word in kept.vocab.words])
        is_empty = rows.lengths == 0
        ids, source, target = SequenceSet.from_rows(rows)[1], phrases, np.arange(len(sources), len(rows))
        same = ids[source] == ids[target]
        keeping = np.bincount(phrases, counts * same)[phrases]
        is_usual = (np.diff(phrases, prepend=-1) != 0) & (counts >= _ATTESTED * np.maximum(keeping, 1))
        is_alone = sources.sentences.lengths[phrases] == 1
        spelt_out = only_digits[source] & is_empty[target] & is_usual & ~is_alone
        # Only its context can make `3` into `3x` or `3rd`.
        grows_letters = (
            is_alone & ~_mixes_digits_and_letters(sources)[phrases] & _mixes_digits_and_letters(targets)
        )
        return (same & ~grows_letters) | (is_empty[source] & only_digits[target]) | spelt_out
