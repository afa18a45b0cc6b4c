"""The fields of a Moses table, `source ||| target ||| scores ||| links ||| counts`, a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.jit import kernel
from smtflow.core.lines import MAX_LINE_CHARACTERS, open_input
from smtflow.core.numbers import parse_floats
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.vocab import Vocab

SOURCE, TARGET, SCORES, LINKS, COUNTS = range(5)
FIELDS = 5
LINK_POSITIONS = 128
"""Positions inside a phrase are int8."""

_BLOCK_BYTES = 1 << 20
_SPACE, _TAB, _NEWLINE, _RETURN, _BAR = b" \t\n\r|"


@cache
def link_vocab() -> Vocab:
    """Every link that a table can hold; `i-j` has the id `i * LINK_POSITIONS + j`."""
    return Vocab.build(
        " ".join([f"{source}-{target}" for target in range(LINK_POSITIONS)])
        for source in range(LINK_POSITIONS)
    )[0]


@kernel
def _split_fields(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, lengths: np.ndarray) -> None:
    """Find the tokens, and count those of each field. Fields after the fifth are passed over."""
    tokens = line = field = start = 0
    for position in range(len(text)):
        byte = text[position]
        if byte > _SPACE or (byte != _SPACE and not _TAB <= byte <= _RETURN):
            continue
        if position - start == 3 and text[start] == text[start + 1] == text[start + 2] == _BAR:
            field += 1
        elif position > start and field < FIELDS:
            starts[tokens], ends[tokens] = start, position
            tokens += 1
            lengths[line, field] += 1
        start = position + 1
        if byte == _NEWLINE:
            line, field = line + 1, 0


@dataclass(frozen=True, eq=False)
class Block:
    """Some lines of a table, less the blank ones."""

    path: str | Path
    line_numbers: np.ndarray
    text: np.ndarray
    token_starts: np.ndarray
    token_ends: np.ndarray
    first_tokens: np.ndarray
    """[lines, FIELDS]: each field's first token."""
    lengths: np.ndarray
    """[lines, FIELDS]: each field's number of tokens."""

    def spans(self, field: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The text, and where each token of `field` starts and ends in it."""
        tokens = span_positions(self.first_tokens[:, field], self.lengths[:, field])
        return self.text, self.token_starts[tokens], self.token_ends[tokens]

    def rows(self, field: int, values: np.ndarray) -> Ragged:
        """A value for each token of `field`, as a row for each line."""
        return Ragged(values, offsets_of(self.lengths[:, field]))

    def refuse_lines(self, faulty: np.ndarray, message: str) -> None:
        if faulty.any():
            raise InputError(message, self.path, int(self.line_numbers[faulty.argmax()]))

    def refuse_tokens(self, field: int, faulty: np.ndarray, message: str) -> None:
        if faulty.any():
            token = faulty.argmax()
            text, starts, ends = self.spans(field)
            spelling = text[starts[token] : ends[token]].tobytes().decode()
            line = np.repeat(self.line_numbers, self.lengths[:, field])[token]
            raise InputError(f"{spelling[:40]!r} {message}", self.path, int(line))

    def numbers(self, field: int, fault: str) -> np.ndarray:
        """The tokens of `field` as numbers, none of them negative or beyond float32."""
        values = parse_floats(*self.spans(field))
        self.refuse_tokens(field, ~((values >= 0) & (values <= np.finfo(np.float32).max)), fault)
        return values


def _split_block(content: bytes, path: str | Path, lines_before: int) -> Block:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = lines_before + content.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text. Give the table as text, in UTF-8.", path, line) from None
    text = np.frombuffer(bytearray(content), np.uint8)
    starts, ends = np.empty((2, len(text) // 2), np.int64)
    lengths = np.zeros((content.count(b"\n"), FIELDS), np.int64)
    _split_fields(text, starts, ends, lengths)
    filled = np.flatnonzero(lengths.any(axis=1))
    first_tokens = offsets_of(lengths.ravel())[:-1].reshape(-1, FIELDS)
    return Block(path, lines_before + 1 + filled, text, starts, ends, first_tokens[filled], lengths[filled])


def read_blocks(path: str | Path) -> Iterator[Block]:
    lines = 0
    with open_input(path) as stream:
        while content := stream.read(_BLOCK_BYTES):
            rest = stream.readline(MAX_LINE_CHARACTERS)
            if len(rest) == MAX_LINE_CHARACTERS:
                raise InputError(
                    f"the line is over the limit of {MAX_LINE_CHARACTERS:,} bytes. Give one pair a line.",
                    path,
                    lines + content.count(b"\n") + 1,
                )
            content = (content + rest).removeprefix("\ufeff".encode()).removesuffix(b"\n") + b"\n"
            block = _split_block(content, path, lines)
            lines += content.count(b"\n")
            if len(block.lengths):
                yield block
