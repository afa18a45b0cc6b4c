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
    """
    from smtflow.align.link_checks import check_links
    from smtflow.core.lines import read_parallel
    from smtflow.core.links import Links
    from smtflow.core.text import Bitext
    from smtflow.phrases.extract import extract_phrases
    from smtflow.phrases.moses_format import write_phrase_table

    if settings.hierarchical and not reordering:
        raise InputError("--hierarchical shapes only the reordering table. Add --reordering FILE.")
    *sides, link_lines = read_parallel([source, target, links])
    bitext, word_links = Bitext.from_lines(*sides), Links.from_lines(link_lines, links)
    del sides, link_lines
    check_links(bitext, word_links, links)
    table = extract_phrases(bitext, word_links, settings, threads)
    if settings.hierarchical:
        table = replace(table, reordering=table.hierarchical)
    write_phrase_table(table, output, reordering, threads)
