"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

STANDARD_STREAM = Path("-")

FLATTEN = Parameter(name="*")
"""Turns each field of a settings class into an option of its own."""

Input = Annotated[
    Path,
    Parameter(name=["--input", "-i"], allow_leading_hyphen=True, help="File to read; - is standard input."),
]
Output = Annotated[
    Path,
    Parameter(
        name=["--output", "-o"], allow_leading_hyphen=True, help="File to write; - is standard output."
    ),
]
Threads = Annotated[
    int | None, Parameter(validator=validators.Number(gte=1), help="Threads to use; all cores by default.")
]
Plugins = Annotated[
    tuple[str, ...],
    Parameter(negative=(), help="Allow your own code that the model was trained with, as file.py:name."),
]
