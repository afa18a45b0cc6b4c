"""A table's entries as the bytes of Moses's lines, a chunk at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smtflow.core.escaping import escape
from smtflow.core.jit import inner, lean_kernel
from smtflow.core.numbers import MAX_FLOAT_BYTES, format_float
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.core.vocab import Vocab
from smtflow.phrases.moses_fields import COUNTS, FIELDS, LINK_POSITIONS, LINKS, SCORES, TARGET, link_vocab
from smtflow.phrases.table import PhraseTable

_CHUNK_ENTRIES = 1 << 13
_SCORE_DIGITS, _COUNT_DIGITS = 6, 9
_SPACE, _NEWLINE, _BAR = b" \n|"


class _Words(NamedTuple):
    """A field of words: how the vocabulary is spelt, and a row of ids for each line."""

    letters: np.ndarray
    word_offsets: np.ndarray
    ids: np.ndarray
    line_offsets: np.ndarray

    @classmethod
    def of(cls, spellings: Ragged, rows: Ragged) -> "_Words":
        return cls(spellings.values, spellings.offsets, rows.values, rows.offsets)

    def size(self) -> int:
        return int((self.word_offsets[self.ids + 1] - self.word_offsets[self.ids] + 1).sum())


@inner
def _put_words(words: _Words, line: int, text: np.ndarray, size: int) -> int:
    for token in range(words.line_offsets[line], words.line_offsets[line + 1]):
        word = words.ids[token]
        for letter in range(words.word_offsets[word], words.word_offsets[word + 1]):
            text[size] = words.letters[letter]
            size += 1
        text[size] = _SPACE
        size += 1
    return size


@lean_kernel
def _put_lines(
    words: tuple[_Words, ...], numbers: tuple[np.ndarray, ...], last_field: int, text: np.ndarray
) -> int:
    """`words` has the sources, targets and links, and `numbers` the scores and counts."""
    size = 0
    for line in range(len(numbers[0])):
        for field in range(last_field + 1):
            if field > 0:
                text[size] = text[size + 1] = text[size + 2] = _BAR
                text[size + 3] = _SPACE
                size += 4
            if field <= TARGET or field == LINKS:
                size = _put_words(words[min(field, 2)], line, text, size)
                continue
            values, digits = (numbers[0], _SCORE_DIGITS) if field == SCORES else (numbers[1], _COUNT_DIGITS)
            for column in range(values.shape[1]):
                size = format_float(values[line, column], digits, text, size)
                text[size] = _SPACE
                size += 1
        text[size - 1] = _NEWLINE
    return size


def _escaped(vocab: Vocab) -> Ragged:
    return Vocab.build(map(escape, vocab.words))[0].spellings.rows


def format_entries(
    table: PhraseTable, scores: np.ndarray, last_field: int, threads: int | None = None
) -> Iterator[memoryview]:
    """Every entry up to `last_field`, with `scores`, which are logs, for its scores."""
    source_words, target_words = _escaped(table.source_vocab), _escaped(table.target_vocab)
    link_words = link_vocab().spellings.rows
    counts = table.counts if table.counts is not None and last_field == COUNTS else scores[:, :0]

    def format_chunk(bounds: tuple[int, int]) -> memoryview:
        start, end = bounds
        sources = np.searchsorted(table.entry_offsets, np.arange(start, end), side="right") - 1
        links = table.links.slice(start, end)
        link_ids = links.values[:, 0] * np.int32(LINK_POSITIONS) + links.values[:, 1]
        words = (
            _Words.of(source_words, table.sources.rows.take(sources)),
            _Words.of(target_words, table.targets.slice(start, end)),
            _Words.of(link_words, Ragged(link_ids, links.offsets)),
        )
        numbers = (np.exp(scores[start:end], dtype=np.float64), counts[start:end].astype(np.float64))
        room = sum(field.size() for field in words) + (end - start) * FIELDS * len(" ||| ")
        text = np.empty(room + sum(field.size for field in numbers) * (MAX_FLOAT_BYTES + 1), np.uint8)
        return text[: _put_lines(words, numbers, last_field, text)].data

    work = chunks(len(table), _CHUNK_ENTRIES)
    return with_progress(map_threads(format_chunk, work, threads), len(work), "writing phrases")
