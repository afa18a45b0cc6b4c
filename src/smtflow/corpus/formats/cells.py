"""The lines of a TSV or CSV file as rows of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from smtflow.core.errors import InputError
from smtflow.core.lines import MAX_LINE_CHARACTERS
from smtflow.corpus.formats.limits import TOO_LONG

Record = tuple[int, list[str]]
"""A row's first line, and its raw cells."""


class Dialect(NamedTuple):
    delimiter: str
    quoting: bool


def records(lines: Sequence[str], path: Path, dialect: Dialect) -> Iterator[Record]:
    if not dialect.quoting:
        yield from ((number, line.split(dialect.delimiter)) for number, line in enumerate(lines, 1))
        return
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    ended = (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=dialect.delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        unclosed = (
            'a cell that starts with " does not end with one. Quote the whole cell and double the quotes '
            "in it, or set `quoting: false` if quotes are plain text in this file."
        )
        raise InputError(TOO_LONG if "limit" in str(error) else unclosed, path, start) from None


def is_quoted(lines: Sequence[str], path: Path, delimiter: str, has_quoted_header: bool) -> bool:
    """Whether a TSV file's quotes are a spreadsheet's. In most TSV files they are plain text."""
    if has_quoted_header:
        return True
    if not any('"' in line for line in lines):
        return False
    text, edge = "\n".join(lines), f"[^\n{re.escape(delimiter)}]"
    quoted_cell = re.compile(f'(?<!{edge})"((?:[^"]++|"")*+)"(?!{edge})')
    parts = quoted_cell.split(text)
    outside, cells = "".join(parts[::2]), parts[1::2]
    if '"' in outside:
        return False
    is_ragged = len({line.count(delimiter) for line in lines if line.strip()}) > 1
    if any('""' in cell or (is_ragged and ("\n" in cell or delimiter in cell)) for cell in cells):
        return True
    # Some programs quote every cell, and Excel quotes those that have a comma.
    if not outside.replace(delimiter, "").strip() or ("," not in outside and all("," in c for c in cells)):
        raise InputError(
            "the quotes around this cell may be text, or a spreadsheet's. "
            "Set `quoting: false` to keep them, or `quoting: true` to remove them.",
            path,
            parts[0].count("\n") + 1,
        )
    return False
