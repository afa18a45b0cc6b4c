"""`smtflow import`."""

import logging
from typing import Annotated

from cyclopts import Parameter
from pydantic import ValidationError

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.corpus import CorpusEntry, FileSettings

_log = logging.getLogger(__name__)


def command(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    source: str,
    target: str,
    output: Output = STANDARD_STREAM,
    sha256: str | None = None,
    settings: Annotated[FileSettings, FLATTEN] = FileSettings(),
    threads: Threads = None,
) -> None:
    """Print the pairs of a TSV, CSV, JSON Lines, `a ||| b`, TMX, XLIFF or PO file as `source<TAB>target`.

    Parameters
    ----------
    file
        A path, - for standard input, or a URL. It may be compressed.
    source
        The code of the language to print first, such as de or en-US.
    target
        The code of the language to print second.
    sha256
        The checksum of a URL's file.
    """
    from smtflow.core.lines import write_lines
    from smtflow.corpus.reading import read_pairs

    try:
        entry = CorpusEntry.model_validate(settings.model_dump() | {"file": file, "sha256": sha256 or ()})
    except ValidationError as error:
        raise InputError(f"{error.errors()[0]['ctx']['error']}.") from None
    pairs = read_pairs(entry, source, target)
    whole = [pair for pair in zip(pairs.source, pairs.target, strict=True) if all(pair)]
    write_lines(output, map("\t".join, whole))
    if not whole:
        _log.warning("%s has no finished pairs", file)
    if len(whole) < len(pairs):
        _log.info("left out %d of %d pairs: a side is empty", len(pairs) - len(whole), len(pairs))
