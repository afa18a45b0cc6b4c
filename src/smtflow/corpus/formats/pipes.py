"""Pairs from lines of the form `source ||| target`, as word aligners take them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.lines import normalise
from smtflow.corpus.pairs import Row

SEPARATOR = "|||"
_AS_A_WORD = re.compile(r"(?<!\S)\|\|\|(?!\S)")


def read_pipes(lines: Iterable[str], path: Path) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        sides = line.split(SEPARATOR)
        if len(sides) > 2 or "||||" in line:
            sides = _AS_A_WORD.split(line)
        if len(sides) == 2:
            yield number, normalise(sides[0]), normalise(sides[1])
        elif normalise(line):
            raise InputError(
                f"expected one ` ||| ` between source and target, but there are {len(sides) - 1}. "
                "Mend the line; text that has `|||` in it needs another format, such as TSV.",
                path,
                number,
            )
