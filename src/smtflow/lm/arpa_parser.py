"""The syntax of an ARPA file: a header of counts, then for each order a section of lines

    log10 probability, the n words, an optional log10 back-off weight

Fields are found and converted a block of lines at a time, in NumPy.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.lines import MAX_LINE_CHARACTERS, open_input
from smtflow.core.numbers import parse_floats
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.lm.model import LOG_ZERO
from smtflow.settings.lm import MAX_ORDER

_BLOCK_BYTES = 1 << 18
_SPACE, _TAB, _RETURN, _NEWLINE = b" \t\r\n"
_DATA = re.compile(rb"(?:^|\A\xef\xbb\xbf)\\data\\[ \t\r]*\n", re.MULTILINE)
_COUNT = re.compile(rb"\s*ngram\s+(\d{1,9})\s*=\s*(\d{1,18})[ \t\r]*(?=\n)")
_NEXT_LINE = re.compile(rb"\s*([^\n]*)")


class Entries(NamedTuple):
    """The n-grams of a section, with natural logarithms."""

    words: np.ndarray
    """int32 [n-grams, n], numbered as in the unigram section."""
    log_probabilities: np.ndarray
    log_backoffs: np.ndarray


class _Fields(NamedTuple):
    """Byte spans in the file: for each line, the probability, the words, and the back-off or nothing."""

    starts: np.ndarray
    ends: np.ndarray


@dataclass(frozen=True)
class _Section:
    start: int
    end: int
    size: int


class ArpaFile:
    def __init__(self, path: str | Path) -> None:
        self.path = path
        self._bytes = bytearray()
        with open_input(path) as stream:
            while block := stream.read(_BLOCK_BYTES):
                self._bytes += block
                rest = stream.readline(MAX_LINE_CHARACTERS)
                if len(rest) == MAX_LINE_CHARACTERS:
                    raise self._error(
                        f"the line is over the limit of {MAX_LINE_CHARACTERS:,} bytes. Name an ARPA file.",
                        len(self._bytes),
                    )
                self._bytes += rest
        self._bytes += b"\n"
        self._text = np.frombuffer(self._bytes, np.uint8)
        self._sections = self._find_sections()
        self.order = len(self._sections)

    def unigram_spellings(self) -> SequenceSet:
        """The words as the file spells them, in its order."""
        section = self._sections[0]
        try:
            self._bytes[section.start : section.end].decode()
        except UnicodeDecodeError as error:
            raise self._error("this is not UTF-8. Convert the file.", section.start + error.start) from None
        starts, ends = (spans[:, 1].copy() for spans in self._fields(1, section.start, section.end))
        spellings, ids = SequenceSet.from_spans(self._text, starts, ends)
        self.check_distinct(1, ids)
        return spellings

    def entries(self, order: int, spellings: SequenceSet, threads: int | None) -> Entries:
        section, blocks = self._sections[order - 1], list(self._blocks(order))
        parsed = map_threads(lambda span: self._parse(self._fields(order, *span), spellings), blocks, threads)
        parts = list(with_progress(parsed, len(blocks), f"reading {order}-grams"))
        entries = Entries(*map(np.concatenate, zip(*parts, strict=True)))
        if len(entries.words) != section.size:
            raise self._error(
                f"the header announces {section.size} {order}-grams but this section has "
                f"{len(entries.words)}. Copy the file again, or correct the header.",
                section.start,
            )
        return entries

    def check_distinct(self, order: int, ids: np.ndarray) -> None:
        """`ids` numbers the n-grams of a section by first occurrence."""
        if len(repeats := np.flatnonzero(ids != np.arange(len(ids)))):
            starts = np.concatenate([self._fields(order, *span).starts[:, 0] for span in self._blocks(order)])
            raise self._error(f"this {order}-gram is listed twice. Remove one.", starts[repeats[0]])

    def _error(self, message: str, position: int) -> InputError:
        return InputError(message, self.path, self._bytes.count(b"\n", 0, position) + 1)

    def _expect(self, heading: str, position: int) -> int:
        """The end of the next line that is not blank, which must be `heading`."""
        line = _NEXT_LINE.match(self._bytes, position)
        assert line
        if not line[1]:
            last = len(self._bytes.rstrip())
            raise self._error(f"the file is cut short before `{heading}`. Copy it again.", last)
        if line[1].strip() != heading.encode():
            raise self._error(f"expected `{heading}` here. Mend the line or the header.", line.start(1))
        return line.end()

    def _find_sections(self) -> list[_Section]:
        if not (data := _DATA.search(self._bytes)):
            raise InputError(
                "this is not an ARPA file: it has no `\\data\\` line. "
                "For a binary model, name the ARPA file that it was built from.",
                self.path,
            )
        position = data.end()
        sizes: list[int] = []
        while (count := _COUNT.match(self._bytes, position)) and int(count[1]) == len(sizes) + 1:
            sizes.append(int(count[2]))
            position = count.end()
            if len(sizes) > MAX_ORDER:
                raise self._error(f"the order is over the limit of {MAX_ORDER}. Train a lower one.", position)
        if not sizes:
            raise self._error("expected `ngram 1=` and a count here. Mend the header.", position)
        sections = []
        for order, size in enumerate(sizes, 1):
            start = self._expect(f"\\{order}-grams:", position)
            position = self._next_heading(start)
            sections.append(_Section(start, position, size))
        self._expect("\\end\\", position)
        return sections

    def _next_heading(self, position: int) -> int:
        # A search for one byte is many times as fast as one for two.
        while (position := self._bytes.find(b"\\", position + 1)) >= 0:
            if self._bytes[position - 1] == _NEWLINE:
                return position
        return len(self._bytes)

    def _blocks(self, order: int) -> Iterator[tuple[int, int]]:
        """Spans that cover a section. Each starts and ends with a line feed."""
        section = self._sections[order - 1]
        start = section.start
        while (end := self._bytes.find(b"\n", start + _BLOCK_BYTES, section.end)) >= 0:
            yield start, end + 1
            start = end
        yield start, section.end

    def _fields(self, order: int, start: int, end: int) -> _Fields:
        text = self._text[start:end]
        line_ends = text == _NEWLINE
        blank = line_ends | (text == _SPACE) | (text == _TAB) | (text == _RETURN)
        edges = np.flatnonzero(blank[1:] != blank[:-1]) + 1
        starts, ends = edges[::2] + start, edges[1::2] + start
        bounds = np.searchsorted(starts, np.flatnonzero(line_ends) + start)
        counts = np.diff(bounds)
        firsts, counts = bounds[:-1][counts > 0], counts[counts > 0]
        if len(wrong := firsts[(counts <= order) | (counts > order + 2)]):
            message = f"expected a log probability, a {order}-gram and perhaps a back-off. Mend the line."
            raise self._error(message, starts[wrong[0]])
        columns = firsts[:, None] + np.arange(order + 2)
        fields = _Fields(starts.take(columns, mode="clip"), ends.take(columns, mode="clip"))
        np.copyto(fields.ends[:, -1], fields.starts[:, -1], where=counts == order + 1)
        return fields

    def _parse(self, fields: _Fields, spellings: SequenceSet) -> Entries:
        starts, ends = fields
        probabilities = parse_floats(self._text, starts[:, 0], ends[:, 0])
        backoffs = parse_floats(self._text, starts[:, -1], ends[:, -1])
        backoffs[starts[:, -1] == ends[:, -1]] = 0
        words = spellings.find(self._text, starts[:, 1:-1].ravel(), ends[:, 1:-1].ravel())
        words = words.reshape(len(starts), starts.shape[1] - 2)
        for column, faulty, fault in (
            (0, ~(probabilities[:, None] <= 0), "is not a log probability (a number up to 0)"),
            (1, words == ABSENT, "is not among the 1-grams"),
            (-1, ~(backoffs[:, None] < 99), "is not a log back-off weight"),
        ):
            if faulty.any():
                line, offset = np.argwhere(faulty)[0]
                start, end = starts[line, column + offset], ends[line, column + offset]
                field = self._bytes[start:end][:50].decode(errors="replace")
                raise self._error(f"`{field}` {fault}. Mend the line.", start)
        return Entries(words, _natural(probabilities), _natural(backoffs))


def _natural(log10s: np.ndarray) -> np.ndarray:
    """Some toolkits write a huge negative number for the log of 0, and sums of those would overflow."""
    return np.where(log10s < -1e9, LOG_ZERO, np.maximum(log10s, -1e9) * np.log(10)).astype(np.float32)
