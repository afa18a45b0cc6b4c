"""Options of the commands that score against references."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.cli.options import FLATTEN
from smtflow.core.errors import InputError
from smtflow.core.lines import filled_length, read_lines
from smtflow.settings.evaluate import EvaluateSettings

NBestFile = Annotated[
    Path, Parameter(allow_leading_hyphen=True, help="Lists in Moses's n-best format; - is standard input.")
]
ReferenceFiles = Annotated[
    tuple[Path, ...],
    Parameter(consume_multiple=True, negative=(), help="One or more references, a line for each sentence."),
]
TargetLanguage = Annotated[
    str | None, Parameter(help="The language code of the translations; it chooses BLEU's tokeniser.")
]
MetricOptions = Annotated[EvaluateSettings, FLATTEN]


def read_sentences(path: Path, sentences: int) -> list[str]:
    """A file with a line for each n-best list. Surplus blank lines at its end are dropped."""
    lines = read_lines(path)
    if not filled_length(lines) <= sentences <= len(lines):
        cause = f"there are {len(lines)} lines for {sentences} n-best lists"
        raise InputError(f"{cause}. Give one line for each sentence that was translated.", path)
    return lines[:sentences]
