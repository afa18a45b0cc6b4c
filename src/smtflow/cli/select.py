"""`smtflow select`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from smtflow.cli.options import FLATTEN, Threads
from smtflow.core.errors import InputError
from smtflow.settings.select import DecaySettings, SelectSettings

_log = logging.getLogger(__name__)


def _check_options(
    settings: SelectSettings, target: Path | None, text: Path | None, reference: Path | None, dev: object
) -> None:
    if not (settings.words or settings.share):
        raise InputError("selection needs a budget. Give --words or --share.")
    if settings.reads_text and not text:
        raise InputError(f"{settings.method} selects for a text. Name it with --for, or use --method active.")
    if (reference or dev) and not target:
        raise InputError("--reference and --search measure the target side. Name the pool's target too.")
    if dev and settings.method != "fda":
        raise InputError(f"--search is for the method fda. Leave it out for {settings.method}.")


def _check_output(output: Path, source: Path, target: Path | None) -> None:
    for path in (output / "source.txt", output / "target.txt"):
        if path.resolve() in (source.resolve(), target and target.resolve()):
            raise InputError("the selection would replace the pool. Name another folder with -o.", path)
    if not target and (stale := output / "target.txt").exists():
        raise InputError("this would not match the new selection. Remove it, or name another folder.", stale)


def command(
    source: Path,
    target: Path | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    text: Annotated[Path | None, Parameter(name="--for", allow_leading_hyphen=True)] = None,
    reference: Path | None = None,
    search: tuple[Path, Path] | None = None,
    settings: Annotated[SelectSettings, FLATTEN] = SelectSettings(),
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    threads: Threads = None,
) -> None:
    """Select the sentence pairs that matter for a text.

    Parameters
    ----------
    source
        The pool's source side, a sentence a line. Words are whatever lies between spaces.
    target
        Its translations, if there are any.
    output
        Folder for source.txt and target.txt (the chosen lines, verbatim and best first), lines.txt (their
        numbers, from 1) and selection.json (sizes, parameters and coverage).
    text
        The text to translate.
    reference
        Its translation, to measure target coverage. It has no effect on the selection.
    search
        The source and the target of a dev set, on which to search for the parameters first.
    seed
        For the method random.
    """
    from smtflow.core.lines import normalise, read_lines, read_parallel, write_lines
    from smtflow.core.text import Bitext, Text
    from smtflow.select.coverage import ngram_coverage
    from smtflow.select.files import read_raw_parallel
    from smtflow.select.search import search_decay
    from smtflow.select.selection import select_rows

    _check_options(settings, target, text, reference, search)
    _check_output(output, source, target)
    named = (("source", text), ("target", reference))
    wanted = {side: Text.from_lines(read_lines(path)) for side, path in named if path}
    sides = read_raw_parallel([source, target] if target else [source])
    pool = Text.from_lines(map(normalise, sides[0]))
    for path, read in ((source, pool), (text, wanted.get("source"))):
        if read is not None and not len(read.vocab):
            raise InputError("the file has no text. Name one with a sentence a line.", path)
    if search:
        dev = Bitext.from_lines(*read_parallel(search))
        pairs = Bitext(pool, Text.from_lines(map(normalise, sides[1])))
        settings = search_decay(pairs, dev, settings.budget(len(pool.sentences.values)), settings, threads)
    rows = select_rows(pool, wanted.get("source"), settings, seed, threads)

    words, coverage = int(pool.sentences.lengths[rows].sum()), {}
    _log.info("selected %d of %d lines, with %d source words", len(rows), len(pool), words)
    write_lines(output / "lines.txt", map(str, rows + 1))
    for side, lines in zip(("source", "target"), sides, strict=False):
        chosen = [lines[row] for row in rows.tolist()]
        write_lines(output / f"{side}.txt", chosen)
        if side in wanted:
            shares = ngram_coverage(Text.from_lines(map(normalise, chosen)), wanted[side], threads=threads)
            coverage[side] = shares
            _log.info("%s coverage: %.1f%% of words, %.1f%% of bigrams", side, *(100 * s for s in shares))
    parameters = settings.model_dump(include=set(DecaySettings.model_fields))
    summary = {"pairs": len(rows), "words": words, "parameters": parameters, "coverage": coverage}
    write_lines(output / "selection.json", [json.dumps(summary, indent=1)])
