"""Translating an unknown compound part by part.

If it has no split into known words, it is cut in two, and one part may be an unknown form of a known word,
or a word that the target language has too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

from smtflow.core.sequences import ABSENT
from smtflow.core.vocab import Vocab
from smtflow.guess.known import Guess, KnownWords, best_distinct
from smtflow.guess.stems import Endings
from smtflow.morph.compounds import CompoundSplitter
from smtflow.morph.segmentations import Segmentation

SHORTEST_PART = 3
_SPLITS = 3
_KEPT_FOR_EACH_PART = 8
_CUT_DOUBT, _LOAN_DOUBT = 1.0, 2.0


def _joined(firsts: list[Guess], seconds: list[Guess]) -> list[Guess]:
    pairs = (
        Guess(
            f"{a.target} {b.target}",
            a.inverse + b.inverse,
            a.direct + b.direct,
            a.doubt + b.doubt + _CUT_DOUBT,
        )
        for a, b in product(firsts, seconds)
    )
    return best_distinct(pairs, _KEPT_FOR_EACH_PART)


@dataclass(frozen=True, eq=False)
class Compounds:
    known: KnownWords
    splitter: CompoundSplitter
    endings: Endings
    target_words: Vocab

    def _as_known(self, part: str, strictly: bool, doubt: float = 0.0) -> list[Guess]:
        word = self.known.find(part)
        # Short words hide in many names, as `ein` does in `Einstein`. Short nouns seldom do.
        if word is None or (strictly and len(part) == SHORTEST_PART and not self.known.has_capital[word]):
            return []
        return self.known.guesses(word, doubt)

    def _as_unknown(self, part: str) -> list[Guess]:
        guesses = self.endings.guesses(self.known, part, strictly=True)
        is_loan = len(part) > SHORTEST_PART + 1 and self.target_words.encode([part]).values[0] != ABSENT
        return guesses + [Guess(part, 0.0, 0.0, _LOAN_DOUBT)] * bool(is_loan)

    def _splits(self, found: list[Segmentation], strictly: bool) -> Iterator[Sequence[list[Guess]]]:
        for split in found:
            if len(parts := self.splitter.without_links(split.morphs)) > 1:
                doubt = (found[0].score - split.score) / 2 / len(parts)
                yield [self._as_known(part, strictly, doubt) for part in parts]

    def _cuts(self, word: str, strictly: bool) -> Iterator[Sequence[list[Guess]]]:
        for cut in range(SHORTEST_PART, len(word) - SHORTEST_PART + 1):
            start, end = word[:cut], word[cut:]
            bare = (start.removesuffix(link) for link in self.splitter.links if start.endswith(link))
            firsts = [
                g for part in bare if len(part) >= SHORTEST_PART for g in self._as_known(part, strictly)
            ]
            seconds = self._as_known(end, strictly)
            if firsts or seconds:
                yield firsts or self._as_unknown(start), seconds or self._as_unknown(end)

    def guesses(self, words: Sequence[str], strictly: Sequence[bool]) -> Iterator[list[Guess]]:
        """Their doubt counts the cuts, the letters changed, and how far the split is behind the best."""

        def joined(ways: Iterator[Sequence[list[Guess]]]) -> list[Guess]:
            return [guess for parts in ways for guess in reduce(_joined, parts)]

        splits = self.splitter.segment(words, _SPLITS, threads=1)
        for word, found, is_strict in zip(words, splits, strictly, strict=True):
            yield joined(self._splits(found, is_strict)) or joined(self._cuts(word, is_strict))
