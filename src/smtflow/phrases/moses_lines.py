"""A table's entries as the bytes of Moses's lines, a chunk at a time."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from smtflow.core.escaping import escape
from smtflow.core.hashing import mix
from smtflow.core.jit import inner, kernel
from smtflow.core.numbers import MAX_FLOAT_BYTES, format_float
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.vocab import Vocab
from smtflow.phrases.moses_fields import COUNTS, FIELDS, LINK_POSITIONS, LINKS, SCORES, TARGET, link_vocab
from smtflow.phrases.table import PhraseTable

_CHUNK_ENTRIES = 1 << 13
_RECALLED = 1 << 10
_BLOCK = 16
_SCORE_DIGITS, _COUNT_DIGITS = 6, 9
_SPACE, _NEWLINE, _BAR = b" \n|"


class _Words(NamedTuple):
    """A field of words: how the vocabulary is spelt, and a row of ids for each line."""

    letters: np.ndarray
    word_offsets: np.ndarray
    ids: np.ndarray
    line_offsets: np.ndarray


class _Spellings(NamedTuple):
    letters: np.ndarray
    """Each word with a space after it, and room to read a block past the last."""
    offsets: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, vocab: Vocab) -> "_Spellings":
        rows = vocab.spellings.rows
        letters = np.pad(np.insert(rows.values, rows.offsets[1:], _SPACE), (0, _BLOCK))
        return cls(letters, offsets_of(rows.lengths + 1), rows.lengths + 1)

    def field(self, rows: Ragged) -> tuple[_Words, int]:
        """Those rows of words, and the bytes that they take."""
        words = _Words(self.letters, self.offsets, rows.values, rows.offsets)
        return words, int(self.sizes.take(rows.values).sum())


@intrinsic
def _copy_block(_typing_context: Any, source: Any, start: Any, text: Any, position: Any) -> tuple:
    """`text[position:position + _BLOCK] = source[start:start + _BLOCK]`, as one load and one store."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def address(place: int) -> Any:
            data = context.make_array(signature.args[place])(context, builder, arguments[place]).data
            return builder.gep(data, [arguments[place + 1]])

        cgutils.raw_memmove(builder, address(2), address(0), cgutils.intp_t(_BLOCK), 1)

    return types.void(source, types.int64, text, types.int64), generate


@inner
def _put(source: np.ndarray, start: int, end: int, text: np.ndarray, size: int) -> int:
    """Copies whole blocks, since a loop over a few bytes is mispredicted. Later text covers the surplus."""
    done = 0
    while done < end - start:
        _copy_block(source, start + done, text, size + done)
        done += _BLOCK
    return size + end - start


@inner
def _put_words(words: _Words, line: int, text: np.ndarray, size: int) -> int:
    for token in range(words.line_offsets[line], words.line_offsets[line + 1]):
        word = words.ids[token]
        size = _put(words.letters, words.word_offsets[word], words.word_offsets[word + 1], text, size)
    return size


@inner
def _put_number(value: float, is_score: bool, recalled: np.ndarray, text: np.ndarray, size: int) -> int:
    """Most numbers recur. A row of `recalled` has a key for one, and where in `text` it starts and ends."""
    key = mix(int(np.float64(value).view(np.int64)), 0) ^ is_score
    slot = key & (_RECALLED - 1)
    if recalled[slot, 0] != key or recalled[slot, 2] == 0:
        shown, digits = (math.exp(value), _SCORE_DIGITS) if is_score else (value, _COUNT_DIGITS)
        end = format_float(shown, digits, text, size)
        recalled[slot, 0], recalled[slot, 1], recalled[slot, 2] = key, size, end
        return end
    return _put(text, recalled[slot, 1], recalled[slot, 2], text, size)


@kernel
def _put_lines(
    words: tuple[_Words, ...],
    numbers: tuple[np.ndarray, ...],
    last_field: int,
    recalled: np.ndarray,
    text: np.ndarray,
) -> int:
    """`words` has the sources, targets and links, and `numbers` the log scores and the counts."""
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
            values = numbers[0] if field == SCORES else numbers[1]
            for column in range(values.shape[1]):
                size = _put_number(values[line, column], field == SCORES, recalled, text, size)
                text[size] = _SPACE
                size += 1
        text[size - 1] = _NEWLINE
    return size


def _escaped(vocab: Vocab) -> _Spellings:
    return _Spellings.of(Vocab.build(map(escape, vocab.words))[0])


class LineFormatter:
    """For the tables that have these vocabularies."""

    def __init__(self, source_vocab: Vocab, target_vocab: Vocab) -> None:
        self._spellings = _escaped(source_vocab), _escaped(target_vocab), _Spellings.of(link_vocab())

    def lines(
        self, table: PhraseTable, files: Sequence[tuple[np.ndarray, int]], bounds: tuple[int, int]
    ) -> list[memoryview]:
        """A run of entries, once for each of `files`: the scores to write, as logs, and the last field."""
        start, end = bounds
        first, last = np.searchsorted(table.entry_offsets, (start, end - 1), side="right")
        sizes = np.diff(table.entry_offsets[first - 1 : last + 1].clip(start, end))
        links = table.links.slice(start, end)
        rows = (
            table.sources.rows.take(np.repeat(np.arange(first - 1, last), sizes)),
            table.targets.slice(start, end),
            Ragged(links.values[:, 0] * np.int32(LINK_POSITIONS) + links.values[:, 1], links.offsets),
        )
        words, sizes_in_bytes = zip(*map(_Spellings.field, self._spellings, rows), strict=True)
        room = sum(sizes_in_bytes) + (end - start) * FIELDS * len(" ||| ") + _BLOCK
        texts = []
        for scores, last_field in files:
            counts = table.counts if table.counts is not None and last_field == COUNTS else scores[:, :0]
            numbers = (scores[start:end].astype(np.float64), counts[start:end].astype(np.float64))
            text = np.empty(room + sum(field.size for field in numbers) * (MAX_FLOAT_BYTES + 1), np.uint8)
            recalled = np.zeros((_RECALLED, 3), np.int64)
            texts.append(text[: _put_lines(words, numbers, last_field, recalled, text)].data)
        return texts


def entry_chunks(table: PhraseTable) -> list[tuple[int, int]]:
    return chunks(len(table), _CHUNK_ENTRIES)


def format_entries(
    table: PhraseTable, scores: np.ndarray, last_field: int, threads: int | None = None
) -> Iterator[memoryview]:
    """Every entry up to `last_field`, with `scores`, which are logs, for its scores."""
    formatter, work = LineFormatter(table.source_vocab, table.target_vocab), entry_chunks(table)
    lines = map_threads(partial(formatter.lines, table, [(scores, last_field)]), work, threads)
    return with_progress((text for (text,) in lines), len(work), "writing phrases")
