"""Words as numbers. No word is reserved: `<s>`, `<unk>` and `NULL` are words like any other."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import SequenceSet, SequenceSetBuilder

_SPACE, _NEWLINE = ord(" "), ord("\n")
_BLOCK_LINES = 20_000


@kernel
def _split_words(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, line_lengths: np.ndarray) -> int:
    words = line = start = 0
    for position in range(len(text)):
        byte = text[position]
        if byte == _SPACE or byte == _NEWLINE:  # noqa: SIM109 - a tuple test compiles to slower code
            if position > start:
                starts[words], ends[words] = start, position
                words += 1
                line_lengths[line] += 1
            start = position + 1
            line += byte == _NEWLINE
    return words


@kernel
def _join_words(
    letters: np.ndarray, word_offsets: np.ndarray, ids: np.ndarray, line_offsets: np.ndarray, text: np.ndarray
) -> int:
    size = 0
    for line in range(len(line_offsets) - 1):
        for token in range(line_offsets[line], line_offsets[line + 1]):
            if token > line_offsets[line]:
                text[size] = _SPACE
                size += 1
            for letter in range(word_offsets[ids[token]], word_offsets[ids[token] + 1]):
                text[size] = letters[letter]
                size += 1
        text[size] = _NEWLINE
        size += 1
    return size


def _word_spans(lines: Iterable[str]) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
    """For each block of lines: its UTF-8, where each word starts and ends, and the words in each line."""
    lines = iter(lines)
    while block := list(islice(lines, _BLOCK_LINES)):
        encoded = bytearray("\n".join([*block, ""]), "utf-8")
        if encoded.count(b"\n") != len(block):
            raise ValueError("a line holds a line break; pass one sentence for each line")
        text = np.frombuffer(encoded, np.uint8)
        starts, ends = np.empty((2, len(text) // 2), np.int64)
        line_lengths = np.zeros(len(block), np.int64)
        words = _split_words(text, starts, ends, line_lengths)
        yield text, starts[:words], ends[:words], line_lengths


def _gather(blocks: list[tuple[np.ndarray, np.ndarray]]) -> Ragged:
    ids, lengths = zip((np.empty(0, np.int32), np.empty(0, np.int64)), *blocks, strict=True)
    return Ragged(np.concatenate(ids), offsets_of(np.concatenate(lengths)))


@dataclass(frozen=True, eq=False)
class Vocab:
    spellings: SequenceSet

    @classmethod
    def build(cls, lines: Iterable[str]) -> tuple[Self, Ragged]:
        """Number the words of `lines` in order of first occurrence; also returns the lines as ids."""
        builder = SequenceSetBuilder(np.dtype(np.uint8))
        blocks = [(builder.add(*spans), lengths) for *spans, lengths in _word_spans(lines)]
        return cls(SequenceSet(builder.rows(), builder.slots)), _gather(blocks)

    def __len__(self) -> int:
        return len(self.spellings)

    def __getitem__(self, word_id: int) -> str:
        return self.spellings.rows[word_id].tobytes().decode()

    @cached_property
    def words(self) -> list[str]:
        return self.decode(Ragged(np.arange(len(self), dtype=np.int32), np.arange(len(self) + 1)))

    def encode(self, lines: Iterable[str]) -> Ragged:
        """The ids of each line's words, with `ABSENT` for a word that is not here."""
        return _gather([(self.spellings.find(*spans), lengths) for *spans, lengths in _word_spans(lines)])

    def ids_of(self, other: "Vocab") -> np.ndarray:
        """For each word of `other`, its id here, or `ABSENT`."""
        rows = other.spellings.rows
        return self.spellings.find(rows.values, rows.offsets[:-1], rows.offsets[1:])

    def subset(self, word_ids: np.ndarray) -> Self:
        """The distinct words `word_ids`, numbered in that order."""
        return type(self)(SequenceSet.from_rows(self.spellings.rows.take(word_ids))[0])

    @classmethod
    def merge(cls, vocabs: Sequence["Vocab"]) -> tuple[Self, list[np.ndarray]]:
        """The union, which keeps the ids of the first, and for each vocabulary the new id of each word."""
        spellings, ids = SequenceSet.from_rows(Ragged.concatenate([vocab.spellings.rows for vocab in vocabs]))
        return cls(spellings), np.split(ids, np.cumsum([len(vocab) for vocab in vocabs])[:-1])

    def decode(self, sentences: Ragged) -> list[str]:
        """Each row of word ids as a line of space-separated words."""
        rows, ids = self.spellings.rows, sentences.values
        letters = int((rows.offsets[ids + 1] - rows.offsets[ids]).sum())
        text = np.empty(letters + len(ids) + len(sentences), np.uint8)
        size = _join_words(rows.values, rows.offsets, ids, sentences.offsets, text)
        return str(text[:size].data, "utf-8").split("\n")[:-1]
