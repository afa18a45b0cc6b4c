"""Raw parallel text, as the readers return it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from sys import intern
from typing import Self

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise, write_lines

Row = tuple[int, str, str]
"""What a reader finds: the line, and the normalised source and target."""

# A spreadsheet reads a cell that starts with one of these as a formula, or as quoted up to the next quote.
_ACTIVE_STARTS = tuple("=+-@＝＋－＠\"'")


def text_cell(text: str) -> str:
    """A cell of a tab-separated file that stays text in a spreadsheet, if need be by a leading `'`."""
    text = normalise(text)
    return f"'{text}" if text.startswith(_ACTIVE_STARTS) else text


def cell_text(cell: str) -> str:
    return cell.removeprefix("'")


@dataclass(frozen=True)
class Pairs:
    """Sentence pairs, each with the file and the line (from 1) that it came from."""

    source: list[str]
    target: list[str]
    origins: list[str]
    lines: list[int]

    def __post_init__(self) -> None:
        if not len(self.source) == len(self.target) == len(self.origins) == len(self.lines):
            raise InputError(
                f"there are {len(self.source)} sources, {len(self.target)} targets and {len(self.lines)} "
                "line numbers. Give one of each for every pair."
            )

    @classmethod
    def from_lines(
        cls,
        source: Iterable[str],
        target: Iterable[str],
        origin: str | Path = "",
        lines: Iterable[int] | None = None,
    ) -> Self:
        """Pairs from one file. By default they stand on its lines 1, 2, 3 and so on."""
        source = list(source)
        numbers = range(1, len(source) + 1) if lines is None else lines
        return cls(source, list(target), [str(origin)] * len(source), list(numbers))

    @classmethod
    def from_rows(cls, rows: Iterable[Row], origin: str | Path) -> Self:
        sources, targets, lines = [], [], []
        for line, source, target in rows:
            lines.append(line)
            sources.append(source)
            targets.append(target)
        return cls(sources, targets, [str(origin)] * len(lines), lines)

    @classmethod
    def concatenate(cls, parts: Iterable["Pairs"]) -> Self:
        columns = [part._columns() for part in parts]
        return cls(*(list(chain.from_iterable(part[n] for part in columns)) for n in range(4)))

    def _columns(self) -> tuple[list, ...]:
        return self.source, self.target, self.origins, self.lines

    def __len__(self) -> int:
        return len(self.source)

    def slice(self, start: int, end: int) -> Self:
        return type(self)(*(column[start:end] for column in self._columns()))

    def take(self, rows: Sequence[int]) -> Self:
        return type(self)(*([column[row] for row in rows] for column in self._columns()))

    def swapped(self) -> Self:
        return type(self)(self.target, self.source, self.origins, self.lines)

    def rows(self) -> Iterable[str]:
        """Origin, line, source and target, with tabs between them. Normalising leaves no other tabs."""
        for source, target, origin, line in zip(*self._columns(), strict=True):
            yield f"{text_cell(origin)}\t{line}\t{text_cell(source)}\t{text_cell(target)}"

    def save(self, path: str | Path) -> None:
        write_lines(path, self.rows())

    @classmethod
    def load(cls, path: str | Path, start: int = 0, end: int | None = None) -> Self:
        sources, targets, origins, lines = [], [], [], []
        for number, row in islice(enumerate(iter_raw_lines(path), 1), start, end):
            fields = row.split("\t")
            if len(fields) != 4 or not fields[1].isdecimal():
                raise InputError("expected origin, line, source and target, with tabs between.", path, number)
            origins.append(intern(cell_text(fields[0])))
            lines.append(int(fields[1]))
            sources.append(cell_text(fields[2]))
            targets.append(cell_text(fields[3]))
        return cls(sources, targets, origins, lines)


@dataclass(frozen=True)
class EvaluationSet:
    """A dev or test set, raw."""

    source: list[str]
    references: list[list[str]]
    """One list for each reference, each as long as `source`."""

    def __len__(self) -> int:
        return len(self.source)


@dataclass(frozen=True)
class DocumentPair:
    """A document and its translation. Blank lines are kept, since they may mark paragraphs."""

    name: str
    source: list[str]
    target: list[str]
