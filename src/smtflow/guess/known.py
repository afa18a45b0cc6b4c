"""The words of the training text with their commonest translations, from which all guesses are made."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import regex

from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import SequenceSet
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.morph.running_text import MARK
from smtflow.morph.words import MAX_LETTERS, fold
from smtflow.text.marks import JOINER

TRANSLATIONS = 5
_LONGEST_TRANSLATION = 4
# Added to each total, so that a pair that was seen once is not taken for certain.
_SMOOTHING = 1.0

is_word = regex.compile(
    rf"(?:{JOINER}['’]|{MARK})?\p{{L}}[\p{{L}}\p{{M}}\p{{Cf}}]{{0,{MAX_LETTERS - 3}}}"
).fullmatch
"""Letters alone, so never a number, URL, placeholder or tag. A clitic or a suffix counts."""


class Guess(NamedTuple):
    target: str
    inverse: float
    """log p(source | target)"""
    direct: float
    """log p(target | source)"""
    doubt: float = 0.0
    """How far the guess is from what was seen, on its method's own scale."""

    @property
    def merit(self) -> float:
        return (self.inverse + self.direct) / 2 - self.doubt


def best_distinct(guesses: Iterable[Guess], limit: int) -> list[Guess]:
    found: dict[str, Guess] = {}
    for guess in sorted(guesses, key=lambda guess: -guess.merit):
        found.setdefault(guess.target, guess)
    return list(found.values())[:limit]


def _linked_pairs(bitext: Bitext, links: Links) -> tuple[np.ndarray, Ragged]:
    """Each linked source token's word, and the target words that it is linked to."""
    source, target = bitext.source.sentences, bitext.target.sentences
    tokens = np.repeat(source.offsets[:-1], links.lengths) + links.values[:, 0]
    linked = np.repeat(target.offsets[:-1], links.lengths) + links.values[:, 1]
    order = np.argsort(tokens, kind="stable")
    distinct, sizes = np.unique(tokens, return_counts=True)
    return source.values[distinct], Ragged(target.values[linked[order]], offsets_of(sizes))


@dataclass(frozen=True, eq=False)
class KnownWords:
    words: Vocab
    """In small letters, and sorted."""
    counts: np.ndarray
    has_capital: np.ndarray
    """Whether each word mostly has one."""
    offsets: np.ndarray
    """Word `w` has the translations `offsets[w]:offsets[w + 1]`: at least one, best first."""
    translations: Text
    scores: np.ndarray
    """float32 [translations, 2]: log p(word | translation), log p(translation | word)."""

    @classmethod
    def build(cls, bitext: Bitext, links: Links) -> Self:
        sources, targets = _linked_pairs(bitext, links)
        folded = [fold(word) if is_word(word) else "" for word in bitext.source.vocab.words]
        spellings, word_ids = np.unique(np.array(folded, object), return_inverse=True)
        phrases, phrase_ids = SequenceSet.from_rows(targets)
        pairs, counts = np.unique(word_ids[sources] * len(phrases) + phrase_ids, return_counts=True)
        words, rows = np.divmod(pairs, max(len(phrases), 1))
        written = np.bincount(bitext.source.sentences.values, minlength=len(word_ids))
        totals = np.bincount(word_ids, written).astype(np.int64)
        capitals = np.bincount(word_ids, written * [word[0].istitle() for word in bitext.source.vocab.words])
        seen = np.column_stack((np.bincount(rows, counts)[rows], totals[words]))
        scores = np.log(counts[:, None] / (seen + _SMOOTHING)).astype(np.float32)

        has_digit = np.array([any(map(str.isdigit, word)) for word in bitext.target.vocab.words], np.bool_)
        has_letter = np.array([any(map(str.isalpha, word)) for word in bitext.target.vocab.words], np.bool_)
        digits, letters = (
            np.diff(offsets_of(flags[phrases.rows.values])[phrases.rows.offsets])
            for flags in (has_digit, has_letter)
        )
        is_usable = (digits == 0) & (letters > 0) & (phrases.rows.lengths <= _LONGEST_TRANSLATION)
        usable = np.flatnonzero(is_usable[rows] & (spellings[words] != ""))
        usable = usable[np.lexsort((-scores[usable].sum(axis=1), words[usable]))]
        kept_words, starts, sizes = np.unique(words[usable], return_index=True, return_counts=True)
        sizes = np.minimum(sizes, TRANSLATIONS)
        kept = usable[span_positions(starts, sizes)]
        translations = Text(bitext.target.vocab, phrases.rows.take(rows[kept])).compact()
        vocab, _ = Vocab.build(spellings[kept_words].tolist())
        return cls(
            vocab,
            totals[kept_words],
            (2 * capitals > totals)[kept_words],
            offsets_of(sizes),
            translations,
            scores[kept],
        )

    def __len__(self) -> int:
        return len(self.words)

    def starting_with(self, prefix: str) -> range:
        """The ids of the words that do."""
        return range(*(bisect_left(self.words.words, bound) for bound in (prefix, prefix + "\U0010ffff")))

    def find(self, word: str) -> int | None:
        place = bisect_left(self.words.words, word)
        return place if self.words.words[place : place + 1] == [word] else None

    def guesses(self, word_id: int, doubt: float = 0.0) -> list[Guess]:
        start, end = self.offsets[word_id : word_id + 2]
        lines = self.translations.slice(start, end).lines()
        rows = zip(lines, self.scores[start:end].tolist(), strict=True)
        return [Guess(line, inverse, direct, doubt) for line, (inverse, direct) in rows]

    def best_translations(self) -> list[str]:
        return self.translations.take(self.offsets[:-1]).lines()
