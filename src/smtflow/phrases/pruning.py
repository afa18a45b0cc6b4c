"""Which entries of a large table to drop. Those that stay keep the scores that they have in the whole table.

Most entries are long pairs that were seen once, and that new text will hardly ever match.
"""

from typing import NamedTuple, Self

import numpy as np

from smtflow.core.ragged import Ragged, offsets_of
from smtflow.settings.phrases import PhraseSettings

LARGE_TABLE = 10_000_000
HUGE_TABLE = 50_000_000
_AUTOMATIC_SINGLETON_LENGTH = 3
_AUTOMATIC_TRANSLATIONS = 200
_NO_LIMIT = np.iinfo(np.int32).max


class Pruning(NamedTuple):
    singleton_length: int
    translations: int
    stands_alone: np.ndarray
    """Whether each source word is a phrase by itself."""

    @classmethod
    def choose(cls, settings: PhraseSettings, pairs: int, stands_alone: np.ndarray) -> Self | None:
        """None if a table of that many pairs is to stay whole."""

        def limit(setting: int | str, automatic: int) -> int:
            if isinstance(setting, int):
                return setting
            return automatic if setting == "auto" and pairs > LARGE_TABLE else _NO_LIMIT

        length = limit(
            settings.max_singleton_length, 1 if pairs > HUGE_TABLE else _AUTOMATIC_SINGLETON_LENGTH
        )
        translations = limit(settings.max_translations, _AUTOMATIC_TRANSLATIONS)
        return None if length == translations == _NO_LIMIT else cls(length, translations, stands_alone)

    def keeps(self, sources: Ragged, entry_offsets: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Whether each entry stays, given the counts of each source phrase's entries, likeliest first."""
        sizes = np.diff(entry_offsets)
        kept = (counts > 1) | np.repeat(sources.lengths <= self.singleton_length, sizes)
        kept &= np.arange(len(counts)) - np.repeat(entry_offsets[:-1], sizes) < self.translations
        # Such a word can be translated only as a part of these phrases.
        holds_bound_word = np.diff(offsets_of(~self.stands_alone[sources.values])[sources.offsets]) > 0
        kept[entry_offsets[:-1][holds_bound_word]] = True
        return kept
