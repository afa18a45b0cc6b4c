"""A command's two files as a corpus entry."""

from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from smtflow.core.errors import InputError
from smtflow.settings.corpus import CorpusEntry

DEFAULT_ENCODING = CorpusEntry.model_fields["encoding"].default


def two_files(
    source: Path, target: Path, encoding: str, unit: Literal["sentence", "document"] = "sentence"
) -> CorpusEntry:
    try:
        return CorpusEntry(source=source, target=(target,), encoding=encoding, unit=unit)
    except ValidationError as error:
        raise InputError(f"{error.errors()[0]['ctx']['error']}.") from None
