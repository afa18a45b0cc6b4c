"""What the HMM knows of a word's letters: its ever shorter stems, and a sketch of its spelling."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from anyascii import anyascii

from smtflow.align.word_forms import cut, folded
from smtflow.core.hashing import HASH_SEED, mix
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.settings.align import AlignSettings

SKETCH_BITS = 128


def _form_lines(words: list[str], settings: AlignSettings) -> list[str]:
    """A line for each level: the whole words, then each length of stem. A level's forms are its own."""
    levels = [words, *(cut(words, length) for length in settings.backoff)]
    return [f" {level}:".join(["", *forms]) for level, forms in enumerate(levels)]


def _sketches(words: list[str]) -> np.ndarray:
    """int64 [words, 2]: a bit for each pair of letters in the word's Latin spelling, its edges included."""
    spelt = " ".join(["", *words, ""])
    latin = {ord(letter): anyascii(letter).replace(" ", "") for letter in set(spelt) - {" "}}
    letters = np.frombuffer(spelt.translate(latin).lower().encode(), np.uint8).astype(np.int64)
    bits = mix(HASH_SEED, letters[:-1] << 8 | letters[1:]) & (SKETCH_BITS - 1)  # type: ignore[arg-type]
    sketches = np.zeros((len(words), 2), np.int64)
    np.bitwise_or.at(sketches, (np.cumsum(letters[:-1] == ord(" ")) - 1, bits >> 6), 1 << (bits & 63))
    return sketches


@dataclass(frozen=True, eq=False)
class Words:
    """One side of a text. Its word ids index the arrays."""

    sentences: Ragged
    form_vocab: Vocab
    forms: np.ndarray
    """int32 [words, levels]: ids in `form_vocab`, whole words first; `len(form_vocab)` if it lacks one."""
    sketches: np.ndarray
    letters: np.ndarray
    """int32: its length, or 0 for punctuation."""

    @classmethod
    def of(cls, text: Text, settings: AlignSettings, form_vocab: Vocab | None = None) -> Self:
        """With no `form_vocab`, the text's own forms make one."""
        words = folded(text.vocab.words, settings)
        lines = _form_lines(words, settings)
        form_vocab, ids = Vocab.build(lines) if form_vocab is None else (form_vocab, form_vocab.encode(lines))
        forms = np.where(ids.values == ABSENT, np.int32(len(form_vocab)), ids.values)
        letters = np.array(
            [len(word) * (word.isalnum() or any(map(str.isalnum, word))) for word in words], np.int32
        )
        return cls(
            text.sentences, form_vocab, forms.reshape(len(lines), -1).T.copy(), _sketches(words), letters
        )

    def stems(self) -> np.ndarray:
        """[levels - 1, whole words], for a text that made its own forms."""
        stems = np.empty((self.forms.shape[1] - 1, self.forms[:, 0].max(initial=-1) + 1), np.int32)
        stems[:, self.forms[:, 0]] = self.forms[:, 1:].T
        return stems

    def whole_words(self) -> np.ndarray:
        """Each token's first form."""
        return self.forms[self.sentences.values, 0]

    def slice(self, start: int, end: int) -> Self:
        return replace(self, sentences=self.sentences.slice(start, end))
