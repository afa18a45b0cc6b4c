"""Backing off from an unknown word to known words with the same stem.

Endings are learnt from translation: where two known words start alike and have the same best translation,
what follows their common start is a pair of endings, such as `er` and `en`.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from smtflow.core.sequences import common_prefix_length
from smtflow.guess.known import Guess, KnownWords

MIN_STEM = 3
_MAX_ENDING = 8
_MIN_STEMS, _MIN_STEMS_OF_A_WORD = 3, 20
_GROUP_LIMIT = 30
_RELATIVES_TRIED, _RELATIVES = 40, 4
_LETTER_DOUBT, _ADDED_LETTER_DOUBT = 0.5, 0.25


@dataclass(frozen=True, eq=False)
class Endings:
    pairs: tuple[str, ...]
    """Two endings that alternate, as `en/er`. The first may be empty."""

    @classmethod
    def learn(cls, known: KnownWords) -> Self:
        groups = defaultdict(list)
        for word, translation in zip(known.words.words, known.best_translations(), strict=True):
            groups[word[:MIN_STEM], translation.rpartition(" ")[2]].append(word)
        votes: Counter[str] = Counter()
        for group in groups.values():
            for first, second in combinations(group[:_GROUP_LIMIT], 2):
                stem = common_prefix_length(first, second)
                if stem >= MIN_STEM and max(len(first), len(second)) - stem <= _MAX_ENDING:
                    votes[f"{first[stem:]}/{second[stem:]}"] += 1

        def least_stems(pair: str) -> int:
            # A compound is often translated as its first part alone, but its last part is no ending.
            is_word = any(len(tail) >= MIN_STEM and known.find(tail) is not None for tail in pair.split("/"))
            return _MIN_STEMS_OF_A_WORD if is_word else _MIN_STEMS

        common = ((pair, count) for pair, count in votes.items() if count >= _MIN_STEMS)
        return cls(tuple(sorted(pair for pair, count in common if count >= least_stems(pair))))

    @cached_property
    def _pairs(self) -> frozenset[str]:
        return frozenset(self.pairs)

    @cached_property
    def _endings(self) -> frozenset[str]:
        return frozenset(ending for pair in self.pairs for ending in pair.split("/")) | {""}

    def _is_chain(self, tail: str) -> bool:
        """Whether it is one ending or two."""
        return any(
            tail[:cut] in self._endings and tail[cut:] in self._endings for cut in range(len(tail) + 1)
        )

    def _fit(self, tail: str, other: str, strictly: bool) -> bool:
        if strictly:
            return tail == other or "/".join(sorted((tail, other))) in self._pairs
        return self._is_chain(other)

    def relatives(self, known: KnownWords, word: str, strictly: bool) -> list[tuple[int, float]]:
        """The closest known words, each with its doubt. `strictly`, the two endings must have alternated."""
        found: dict[int, float] = {}
        for stem in range(len(word), MIN_STEM + strictly - 1, -1):
            if not self._is_chain(tail := word[stem:]) or not (ids := known.starting_with(word[:stem])):
                continue
            common = np.argsort(-known.counts[ids.start : ids.stop], kind="stable")[:_RELATIVES_TRIED]
            for word_id in (ids.start + common).tolist():
                other = known.words.words[word_id][stem:]
                # A word in small letters is seldom a form of a name that starts like it.
                if self._fit(tail, other, strictly or known.has_capital[word_id]):
                    found.setdefault(word_id, _LETTER_DOUBT * len(tail) + _ADDED_LETTER_DOUBT * len(other))
            if len(found) >= _RELATIVES:
                break
        return sorted(found.items(), key=lambda item: item[1])[:_RELATIVES]

    def guesses(self, known: KnownWords, word: str, strictly: bool) -> list[Guess]:
        """Their doubt counts the letters that differ."""
        return [guess for found in self.relatives(known, word, strictly) for guess in known.guesses(*found)]
