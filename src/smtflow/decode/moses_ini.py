"""The syntax of a `moses.ini`: sections of lines, feature declarations and weights."""

import math
import os
from pathlib import Path
from typing import NamedTuple

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_lines

# The search is compiled for its list of features, in a time that grows with their number.
MAX_FEATURES = 20
MAX_LINES = 10_000


class Line(NamedTuple):
    path: Path
    number: int
    text: str

    def error(self, message: str) -> InputError:
        return InputError(message, self.path, self.number)

    def integer(self, text: str) -> int:
        try:
            return int(text)
        except ValueError:
            raise self.error(f"{text[:40]!r} is not a whole number. Correct it.") from None


class Section(NamedTuple):
    heading: Line
    lines: list[Line]


class Declaration(NamedTuple):
    """A line of `[feature]`: `Kind key=value ...`."""

    line: Line
    kind: str
    name: str
    arguments: dict[str, str]

    def file(self) -> Path:
        """The model file, relative to the ini. Moses's own scripts leave `.gz` off some names."""
        if not self.arguments.get("path"):
            raise self.line.error(f"{self.kind} names no file. Add `path=`.")
        path = self.line.path.parent / self.arguments["path"]
        compressed = Path(f"{path}.gz")
        # `Path.exists` would raise for a name that is too long.
        return compressed if os.path.isfile(compressed) and not os.path.exists(path) else path  # noqa: PTH110, PTH113


def read_sections(path: Path) -> dict[str, Section]:
    sections: dict[str, Section] = {}
    current = None
    for number, text in enumerate(iter_lines(path), 1):
        line = Line(path, number, text.partition("#")[0].strip())
        if number > MAX_LINES:
            raise line.error(f"the file is over the limit of {MAX_LINES:,} lines. Name a moses.ini.")
        if line.text.startswith("[") and line.text.endswith("]"):
            current = sections.setdefault(line.text[1:-1], Section(line, []))
        elif line.text:
            if current is None:
                raise line.error("this is not a moses.ini: it must open with a section such as [feature].")
            current.lines.append(line)
    return sections


def parse_declarations(section: Section) -> list[Declaration]:
    declarations: list[Declaration] = []
    for line in section.lines:
        if len(declarations) == MAX_FEATURES:
            raise line.error(f"this is over the limit of {MAX_FEATURES} features. Remove some.")
        kind, *pairs = line.text.split(" ")
        if not all("=" in pair for pair in pairs):
            raise line.error("a feature's arguments are written `key=value`, with no spaces inside.")
        arguments = dict(pair.split("=", 1) for pair in pairs)
        if len(arguments) < len(pairs):
            raise line.error("an argument is given twice. Remove one.")
        name = arguments.pop("name", f"{kind}{sum(earlier.kind == kind for earlier in declarations)}")
        if not name or "|" in name:
            raise line.error("an n-best list could not hold this name. Use one such as `name=LM0`.")
        if any(earlier.name == name for earlier in declarations):
            raise line.error(f"two features are called {name}. Give each its own `name=`.")
        declarations.append(Declaration(line, kind, name, arguments))
    return declarations


def parse_weights(section: Section) -> dict[str, tuple[Line, list[float]]]:
    weights: dict[str, tuple[Line, list[float]]] = {}
    for line in section.lines:
        name, _, numbers = line.text.partition("=")
        try:
            values = [float(number) for number in numbers.split()]
        except ValueError:
            values = []
        if not values or not all(math.isfinite(value) and abs(value) < 1e9 for value in values):
            raise line.error("these are not weights. Write them as `LM0= 0.5`.")
        if earlier := weights.get(name.strip()):
            raise line.error(f"{name.strip()} has its weights on line {earlier[0].number}. Remove one line.")
        weights[name.strip()] = (line, values)
    return weights
