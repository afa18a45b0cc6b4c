"""Tokenised text as word ids."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.parallel import chunks
from smtflow.core.ragged import Ragged
from smtflow.core.vocab import Vocab

_BLOCK_TOKENS = 1 << 20


@dataclass(frozen=True, eq=False)
class Text:
    vocab: Vocab
    sentences: Ragged
    """int32 ids into `vocab`."""

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> Self:
        """Each line is one sentence, with spaces between its tokens."""
        return cls(*Vocab.build(lines))

    @classmethod
    def concatenate(cls, parts: Sequence["Text"]) -> Self:
        vocab, new_ids = Vocab.merge([part.vocab for part in parts])
        renumbered = [
            Ragged(ids[part.sentences.values], part.sentences.offsets)
            for part, ids in zip(parts, new_ids, strict=True)
        ]
        return cls(vocab, Ragged.concatenate(renumbered))

    def __len__(self) -> int:
        return len(self.sentences)

    def lines(self) -> list[str]:
        return self.vocab.decode(self.sentences)

    def first_line_with(self, word_id: int) -> int:
        """Counted from 1, for a message."""
        first = np.argmax(self.sentences.values == word_id)
        return int(np.searchsorted(self.sentences.offsets, first, side="right"))

    def slice(self, start: int, end: int) -> Self:
        return type(self)(self.vocab, self.sentences.slice(start, end))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.vocab, self.sentences.take(rows))

    def compact(self) -> Self:
        """The same text over a vocabulary of just its words, numbered in order of first occurrence."""
        ids = self.sentences.values
        first = np.full(len(self.vocab), len(ids))
        for start, end in chunks(len(ids), _BLOCK_TOKENS):
            np.minimum.at(first, ids[start:end], np.arange(start, end))
        used = ids[np.sort(first[first < len(ids)])]
        new_ids = np.empty(len(self.vocab), np.int32)
        new_ids[used] = np.arange(len(used))
        return type(self)(self.vocab.subset(used), Ragged(new_ids[ids], self.sentences.offsets))

    def in_vocab(self, vocab: Vocab) -> Ragged:
        """The sentences as ids of another vocabulary, with `ABSENT` for the words that it lacks."""
        return Ragged(vocab.ids_of(self.vocab)[self.sentences.values], self.sentences.offsets)

    def map_words(self, rewrite: Callable[[str], str]) -> Self:
        """Replace each word by none, one or several; `rewrite` runs once for each distinct word."""
        vocab, replacements = Vocab.build(map(rewrite, self.vocab.words))
        tokens = replacements.take(self.sentences.values)
        return type(self)(vocab, Ragged(tokens.values, tokens.offsets[self.sentences.offsets]))


@dataclass(frozen=True, eq=False)
class Bitext:
    source: Text
    target: Text

    def __post_init__(self) -> None:
        if len(self.source) != len(self.target):
            raise InputError(
                f"the source has {len(self.source)} sentences but the target has {len(self.target)}. "
                "Give one translation for each sentence."
            )

    @classmethod
    def from_lines(cls, source: Iterable[str], target: Iterable[str]) -> Self:
        return cls(Text.from_lines(source), Text.from_lines(target))

    def __len__(self) -> int:
        return len(self.source)

    def slice(self, start: int, end: int) -> Self:
        return type(self)(self.source.slice(start, end), self.target.slice(start, end))

    def swapped(self) -> Self:
        return type(self)(self.target, self.source)
