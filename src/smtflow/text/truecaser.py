"""Truecasing: a line's first word takes the form that it usually has inside a sentence.

A form's evidence is how often it stands where no rule asks for a capital. Later sentences of a line
keep their capitals, which are then translated like any other word and need no restoring.
"""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.text.casing import Alphabet, Start, first_words, next_words, start_of_token
from smtflow.text.marks import JOINER

_may_precede_capital = re.compile(
    rf"""{JOINER}?[.!?:…։]+{JOINER}?|["'“‘„«»]{JOINER}|[«¿¡]{JOINER}?"""
).fullmatch


def _respell(text: Text, positions: np.ndarray, spellings: list[str], which: np.ndarray) -> Text:
    """The text with `spellings[which[k]]` in place of the token at `positions[k]`."""
    added, added_ids = Vocab.build(spellings)
    vocab, (_, new_ids) = Vocab.merge([text.vocab, added])
    ids = text.sentences.values.copy()
    ids[positions] = new_ids[added_ids.values][which]
    return Text(vocab, Ragged(ids, text.sentences.offsets)).compact()


def sentence_starts(text: Text) -> np.ndarray:
    """The positions of the tokens for which a rule may ask for a capital."""
    ids, offsets, words = text.sentences.values, text.sentences.offsets, text.vocab.words
    stops = np.flatnonzero(np.array([bool(_may_precede_capital(word)) for word in words], np.bool_)[ids])
    starts = np.concatenate((offsets[:-1], stops + 1))
    ends = np.concatenate((offsets[1:], offsets[np.searchsorted(offsets, stops, side="right")]))
    positions = next_words(text, starts, ends)
    return np.unique(positions[positions < ends])


def _count_evidence(text: Text) -> np.ndarray:
    ids, words = text.sentences.values, text.vocab.words
    initial = np.bincount(ids[sentence_starts(text)], minlength=len(words))
    # A small letter at the start of a sentence is evidence like any other.
    initial[[word for word in np.flatnonzero(initial) if start_of_token(words[word]) == Start.LOWER]] = 0
    return np.bincount(ids, minlength=len(words)) - initial


@dataclass(frozen=True, eq=False)
class Truecaser:
    alphabet: Alphabet
    forms: Vocab
    """The words of the training text."""
    evidence: np.ndarray
    """int64, for each form."""
    folded: Vocab
    """The forms in small letters."""
    usual: np.ndarray
    """For each folded word, its form with the most evidence."""

    @classmethod
    def train(cls, text: Text) -> Self:
        alphabet, evidence = Alphabet.of(text), _count_evidence(text)
        folded, keys = Vocab.build(map(alphabet.lower, text.vocab.words))
        by_evidence = np.argsort(-evidence, kind="stable")
        _, best = np.unique(keys.values[by_evidence], return_index=True)
        return cls(alphabet, text.vocab, evidence, folded, by_evidence[best])

    def _evidence_for(self, words: list[str]) -> np.ndarray:
        ids = self.forms.encode(words).values
        evidence = np.zeros(len(ids), np.int64)
        evidence[ids != ABSENT] = self.evidence[ids[ids != ABSENT]]
        return evidence

    def apply(self, text: Text) -> Text:
        """Change the first letter of each line's first word, where the other case has more evidence."""
        _, positions = first_words(text)
        distinct, which = np.unique(text.sentences.values[positions], return_inverse=True)
        words = [text.vocab.words[word] for word in distinct.tolist()]
        others = [self.alphabet.other_case(word) for word in words]
        change = self._evidence_for(others) > self._evidence_for(words)
        return _respell(
            text, positions, [both[c] for *both, c in zip(words, others, change.tolist(), strict=True)], which
        )

    def recase_unseen(self, text: Text) -> Text:
        """Give its usual form to each word that training saw only in another case, as in a headline."""
        words = text.vocab.words
        unseen = [words[word] for word in np.flatnonzero(self.forms.ids_of(text.vocab) == ABSENT).tolist()]
        unseen = [word for word in unseen if start_of_token(word) != Start.CASELESS]
        keys = self.folded.encode(map(self.alphabet.lower, unseen)).values.tolist()
        usual = {w: self.forms[self.usual[k]] for w, k in zip(unseen, keys, strict=True) if k != ABSENT}
        return text.map_words(lambda word: usual.get(word, word)) if usual else text
