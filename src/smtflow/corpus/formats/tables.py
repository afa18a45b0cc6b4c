"""Pairs from TSV and CSV. The first rows decide the layout, and every later row must fit it."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from smtflow.core.errors import InputError
from smtflow.core.lines import filled_length, normalise
from smtflow.corpus.formats.cells import Dialect, Record, is_quoted, records
from smtflow.corpus.formats.languages import Languages, label_language, match_labels
from smtflow.corpus.pairs import Row
from smtflow.settings.corpus import FileSettings

HEAD_ROWS = 30

_DELIMITERS = ",;\t|"
_EXCEL_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)
_NAME_COLUMNS = "Name the source's and the target's with `columns`, as in `columns: [2, 3]`."

_log = logging.getLogger(__name__)


class _Layout(NamedTuple):
    header_line: int
    """0 if there is none."""
    header: list[str]
    source: int
    target: int
    width: int
    unused: Sequence[int] = ()
    """The columns that must stay empty, since the pair was found as the only two that are not."""


@dataclass(frozen=True)
class _Table:
    lines: list[str]
    path: Path
    languages: Languages
    settings: FileSettings

    def head(self, dialect: Dialect) -> list[Record]:
        """The first rows that have text. A broken row ends them; it is reported once the dialect is known."""
        rows: list[Record] = []
        with suppress(InputError):
            for line, cells in records(self.lines, self.path, dialect):
                if line >= (self.settings.header or 0) and normalise("".join(cells)):
                    rows.append((line, [normalise(cell) for cell in cells]))
                if len(rows) == HEAD_ROWS:
                    break
        return rows

    def _matches(self, cells: Sequence[str]) -> Sequence[list[int]]:
        """The columns that each side could be, if this row is the header."""
        if not self.settings.columns:
            return match_labels(cells, self.languages)
        return [
            [int(name) - 1]
            if name.isdecimal()
            else [n for n, cell in enumerate(cells) if cell.casefold() == normalise(name).casefold()]
            for name in self.settings.columns
        ]

    def header(self, head: Sequence[Record]) -> Record | None:
        if self.settings.header is not None:
            return next((row for row in head if row[0] == self.settings.header), None)
        if all(map(str.isdecimal, self.settings.columns)):
            return next((row for row in head if all(match_labels(row[1], self.languages))), None)
        return next((row for row in head if all(self._matches(row[1]))), None)

    def _fits(self, head: Sequence[Record]) -> bool:
        widths = {len(cells) for _, cells in head}
        if self.settings.columns or self.settings.header:
            return len(widths) == 1 and min(widths) > 1
        return len(_filled_columns(head)) == 2 and min(widths) > 1

    def delimiter(self, *, is_csv: bool) -> str:
        """Only a header can show that a TSV file has another delimiter."""
        quoting = self.settings.quoting is not False
        heads = {mark: self.head(Dialect(mark, quoting)) for mark in _DELIMITERS}
        fitting = [mark for mark, head in heads.items() if (row := self.header(head)) and len(row[1]) > 1]
        if not is_csv and (not fitting or "\t" in fitting or self.settings.header):
            return "\t"
        fitting = fitting or [mark for mark, head in heads.items() if self._fits(head)]
        if len(fitting) > 1:
            raise InputError(
                f"cells could end at {' or at '.join(map(repr, fitting))}. Say which with `delimiter`.",
                self.path,
                heads[fitting[0]][0][0],
            )
        # If none fits, the likeliest gives the most useful error.
        return max(fitting or heads, key=lambda mark: sum(len(cells) > 1 for _, cells in heads[mark]))

    def _check_title(self, head: Sequence[Record], line: int, columns: Sequence[int]) -> None:
        """Rows above the header are a title, unless one looks like a pair and no gap sets it off."""
        above = [row for row in head if row[0] < line]
        if not above or line - above[0][0] > len(above):
            return
        for number, cells in above:
            if all(n < len(cells) and cells[n] for n in columns) and not cells[0].startswith("#"):
                raise InputError(
                    f"this may be a pair, or a title above a header on line {line}. "
                    f"Set `header: {line}`, or `header: 0` if the file has none.",
                    self.path,
                    number,
                )

    def _with_header(self, head: Sequence[Record], line: int, cells: list[str]) -> _Layout:
        matches = self._matches(cells)
        if not any(matches) and not self.settings.columns and len(used := _filled_columns(head)) == 2:
            matches = [used[:1], used[1:]]
        for wanted, found in zip(self.settings.columns or self.languages, matches, strict=True):
            if len(found) != 1:
                fault = f"{'several columns stand' if found else 'no column stands'} for {wanted}"
                raise InputError(f"{fault} in the header {_shown(cells)}. {_NAME_COLUMNS}", self.path, line)
        (source,), (target,) = matches
        self._check_title(head, line, (source, target))
        return _Layout(line, cells, source, target, max(len(cells), source + 1, target + 1))

    def _without_header(self, head: Sequence[Record]) -> _Layout:
        line, cells = next((row for row in head if sum(map(bool, row[1])) > 1), head[0])
        if self.settings.columns:
            if not all(matches := self._matches([])):
                wanted = " and ".join(self.settings.columns)
                fault = f"no header has {wanted}; this row is {_shown(cells)}."
                raise InputError(f"{fault} {_NAME_COLUMNS}", self.path, line)
            (source,), (target,) = matches
            return _Layout(0, [], source, target, max(len(cells), source + 1, target + 1))
        names_languages = all(label_language(cell, self.languages) for cell in cells if cell)
        if self.settings.header is None and (names_languages or any(self._matches(cells))):
            raise InputError(
                f"{_shown(cells)} looks like a header, but not for {' and '.join(self.languages)}. "
                "Check the languages, name two columns with `columns`, or set `header: 0` if it is a pair.",
                self.path,
                line,
            )
        used = _filled_columns([(line, cells)])
        if len(used) > 2:
            fault = f"there are {len(used)} columns, and no header names {' and '.join(self.languages)}."
            raise InputError(f"{fault} {_NAME_COLUMNS}", self.path, line)
        source, target = used if len(used) == 2 else (0, 1)
        return _Layout(0, [], source, target, target + 1, [n for n in range(target) if n != source])

    def layout(self, head: Sequence[Record]) -> _Layout:
        if header := self.header(head):
            return self._with_header(head, *header)
        if self.settings.header:
            raise InputError("no row of text starts here. Correct `header`.", self.path, self.settings.header)
        return self._without_header(head)


def _filled_columns(rows: Sequence[Record]) -> list[int]:
    return sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})


def _shown(cells: Sequence[str]) -> str:
    return f"[{', '.join(cells)[:120]}]"


def _dialect(table: _Table, is_csv: bool) -> Dialect:
    delimiter, quoting = table.settings.delimiter or table.delimiter(is_csv=is_csv), table.settings.quoting
    if quoting is None and not is_csv:
        header = table.header(table.head(Dialect(delimiter, quoting=True)))
        has_quoted_header = header is not None and '"' in table.lines[header[0] - 1]
        quoting = is_quoted(table.lines, table.path, delimiter, has_quoted_header)
    return Dialect(delimiter, quoting is not False)


def _is_misfit(cells: list[str], layout: _Layout) -> bool:
    """Spare cells at the end are harmless if empty, unless a stray delimiter may have pushed them there."""
    last, filled = max(layout.source, layout.target), filled_length([cell.strip() for cell in cells])
    if len(cells) <= last:
        return True
    return len(cells) > layout.width and filled > last + 1


def _rows(table: _Table, dialect: Dialect, layout: _Layout) -> Iterator[Row]:
    _, header, source, target, width, unused = layout
    labels = (header[source], header[target]) if max(source, target) < len(header) else None
    for line, cells in records(table.lines, table.path, dialect):
        if line <= layout.header_line:
            continue
        if len(cells) != width and _is_misfit(cells, layout):
            if not normalise("".join(cells)):
                continue
            raise InputError(
                f"expected {width} cells with {dialect.delimiter!r} between them, but found {len(cells)}. "
                "Mend or remove the row, or set `delimiter`, `quoting` or `header`.",
                table.path,
                line,
            )
        if unused and any(cells[column].strip() for column in unused):
            raise InputError(f"this row has text in a third column. {_NAME_COLUMNS}", table.path, line)
        pair = normalise(cells[source]), normalise(cells[target])
        # Files that were joined repeat their header.
        if pair != labels and any(pair):
            if pair[::-1] == labels:
                raise InputError("the columns change places here. Split the file.", table.path, line)
            yield line, *pair


def read_table(
    lines: list[str], path: Path, languages: Languages, settings: FileSettings, *, is_csv: bool
) -> Iterator[Row]:
    if lines and (declared := _EXCEL_DELIMITER.fullmatch(lines[0])):
        lines = ["", *lines[1:]]
        settings = settings.model_copy(update={"delimiter": settings.delimiter or declared[1]})
    table = _Table(lines, path, languages, settings)
    dialect = _dialect(table, is_csv)
    head = table.head(dialect)
    layout = table.layout(head) if head or settings.header else _Layout(0, [], 0, 1, 2)
    if head and not settings.columns and not all(match_labels(layout.header, languages)):
        message = "%s: no header names the languages, so column %d is read as %s and column %d as %s"
        _log.info(message, path, layout.source + 1, languages[0], layout.target + 1, languages[1])
    return _rows(table, dialect, layout)
