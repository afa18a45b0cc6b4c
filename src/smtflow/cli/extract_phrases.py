"""`smtflow extract-phrases`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.phrases import PhraseSettings


def command(
    source: Path,
    target: Path,
    links: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Output = STANDARD_STREAM,
    reordering: Path | None = None,
    scratch: Path | None = None,
    settings: Annotated[PhraseSettings, FLATTEN] = PhraseSettings(),
    threads: Threads = None,
) -> None:
    """Extract and score phrase pairs, and write them as a Moses phrase table.

    Parameters
    ----------
    source
        Tokenised source text, one sentence a line.
    target
        Its tokenised translation.
    links
        Each pair's word links, as `0-0 1-2`; - is standard input.
    reordering
        File to write the reordering table to (wbe-msd-bidirectional-fe; `hier-` with --hierarchical).
    scratch
        Folder for what outgrows --memory-mb. By default the output's; for standard output, $TMPDIR.
    """
    from smtflow.align.files import read_linked_bitext
    from smtflow.phrases.counts import count_phrases
    from smtflow.phrases.extract import score_phrases
    from smtflow.phrases.moses_format import write_table_parts

    if settings.hierarchical and not reordering:
        raise InputError("--hierarchical shapes only the reordering table. Add --reordering FILE.")
    if scratch and not scratch.is_dir():
        raise InputError("no such folder. Make it, or name another with --scratch.", scratch)
    if not scratch and output != STANDARD_STREAM and not output.is_relative_to("/dev"):
        scratch = output.parent

    bitext, word_links = read_linked_bitext(source, target, links)
    batches = count_phrases(bitext, word_links, settings, threads=threads)
    parts = score_phrases(bitext, batches, settings, threads, scratch)
    if settings.hierarchical:
        parts = (replace(part, reordering=part.hierarchical) for part in parts)
    write_table_parts(parts, output, reordering, threads)
