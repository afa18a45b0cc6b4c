"""Target words that translate the same source phrases, found by pivoting (Bannard and Callison-Burch 2005).

    p(b | a) = Σ_f p(f | a) · p(b | f),        nearness(a, b) = sqrt(p(b | a) · p(a | b))

Taking the nearest pairs first, the rarer word joins the commoner, its head. A head joins no other word,
so chains of pairs never merge unrelated words. Case is ignored.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import regex

from smtflow.core.errors import InputError
from smtflow.core.text import Text
from smtflow.phrases.table import PhraseTable
from smtflow.text.marks import UNSPACED

# Low, since longer phrases take most of the probability. Below it, many pairs are merely related.
_LEAST_NEARNESS = 0.03
# Entries below these are mostly wrong links, and would make the product of the two tables dense.
_LEAST_PROBABILITY, _LEAST_COUNT = 0.01, 2
_INVERSE, _DIRECT, _PAIR_COUNT = 0, 2, 2
_WORD = regex.compile(r"[\p{L}\p{M}]+")


def _near_pairs(table: PhraseTable) -> list[tuple[int, int]]:
    """(rarer word, commoner word), the nearest first."""
    from scipy.sparse import csr_array  # Translating has no use for it.

    entries = np.flatnonzero(table.targets.lengths == 1)
    if table.counts is not None:
        entries = entries[table.counts[entries, _PAIR_COUNT] >= _LEAST_COUNT]
    words = table.targets.values[table.targets.offsets[entries]]
    sources = np.searchsorted(table.entry_offsets, entries, side="right") - 1

    def matrix(column: int) -> csr_array:
        probabilities = np.exp(table.scores[entries, column], dtype=np.float64)
        kept, shape = probabilities >= _LEAST_PROBABILITY, (len(table.target_vocab), len(table.sources))
        return csr_array((probabilities[kept], (words[kept], sources[kept])), shape)

    pivoted = matrix(_INVERSE) @ matrix(_DIRECT).T
    both = pivoted.multiply(pivoted.T).tocoo()
    near = (both.row < both.col) & (both.data >= _LEAST_NEARNESS**2)
    if not near.any():
        return []
    a, b, nearness = both.row[near], both.col[near], both.data[near]
    # By Bayes' rule, p(b | a) > p(a | b) where b is the commoner.
    pairs = np.where(pivoted[a, b] > pivoted[b, a], (a, b), (b, a)).T
    return pairs[np.lexsort((b, a, -nearness))].tolist()


@dataclass(frozen=True, eq=False)
class Synonyms:
    heads: dict[str, str]
    """The word that stands for each word that has a commoner synonym, both in lower case."""

    @classmethod
    def from_table(cls, table: PhraseTable) -> Self:
        if table.scores.shape[1] <= _DIRECT:
            raise InputError(
                "synonyms need p(source | target) and p(target | source). "
                "Give a phrase table that has them as its first and third scores, as Moses's does."
            )
        words = table.target_vocab.words
        heads: dict[str, str] = {}
        leading: set[str] = set()
        for pair in _near_pairs(table):
            word, head = (words[word_id].lower() for word_id in pair)
            is_free = word != head and word not in heads and word not in leading and head not in heads
            if is_free and _WORD.fullmatch(word) and _WORD.fullmatch(head):
                heads[word] = head
                leading.add(head)
        return cls(heads)

    @cached_property
    def _unspaced_heads(self) -> dict[int, str]:
        """In scripts without spaces, each character is a token."""
        return {ord(word): head for word, head in self.heads.items() if regex.fullmatch(UNSPACED, word)}

    def _head(self, match: regex.Match[str]) -> str:
        word = match[0]
        if (head := self.heads.get(word.lower())) is None:
            return word.translate(self._unspaced_heads)
        return head.upper() if len(word) > 1 and word.isupper() else head.title() if word.istitle() else head

    def unify(self, lines: Sequence[str]) -> list[str]:
        """The lines with each word replaced by its head, in the word's own case."""
        return Text.from_lines(lines).map_words(lambda word: _WORD.sub(self._head, word)).lines()
