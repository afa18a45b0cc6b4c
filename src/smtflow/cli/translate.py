"""`smtflow translate`."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from smtflow.cli.options import STANDARD_STREAM, Input, Output, Plugins, Threads
from smtflow.core.errors import InputError


def command(
    system: Path,
    /,
    *,
    input_path: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    glossary: Path | None = None,
    annotations: tuple[Path, ...] = (),
    min_confidence: float = 0.0,
    jsonl: Annotated[bool, Parameter(name=["--jsonl", "--json"], negative=())] = False,
    alternatives: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    plugin: Plugins = (),
    threads: Threads = None,
) -> None:
    """Translate raw text line for line, or fill the untranslated entries of a PO or XLIFF file.

    Parameters
    ----------
    system
        The system's folder, such as results/main/system.
    glossary
        Terms that must be translated as given: source, tab, target on each line, or CSV.
    annotations
        CoNLL-U or word|lemma|tag files that hold the input's sentences, for a system trained with such.
    min_confidence
        Abstain below this confidence, from 0 to 1: the line is left empty, or the entry unfilled.
    jsonl
        Write JSON for each line, with confidence, alternatives, word links, phrases and unknown words.
    alternatives
        With --jsonl, the most alternatives for a line; 5 by default.
    """
    from smtflow.catalogs.fill import fill_catalog, is_catalog
    from smtflow.core.lines import open_output, put_lines
    from smtflow.core.streaming import iter_batches
    from smtflow.decode.decoder import BATCH_SENTENCES
    from smtflow.system import ALTERNATIVES, System, check_threshold

    check_threshold(min_confidence)
    if alternatives is not None and not jsonl:
        raise InputError("plain text has no place for --alternatives. Add --jsonl.")
    if jsonl and is_catalog(input_path):
        raise InputError("a catalog is written back as a catalog. Leave out --jsonl.", input_path)
    translator = System.load(system, plugin)
    translator = translator.with_annotations(annotations) if annotations else translator
    terms = translator.read_glossary(glossary) if glossary else None
    if is_catalog(input_path):
        fill_catalog(
            translator, input_path, output, glossary=terms, min_confidence=min_confidence, threads=threads
        )
        return

    def answers(lines: list[str]) -> Iterable[str]:
        if not jsonl:
            return translator.translate(lines, threads, glossary=terms, min_confidence=min_confidence)
        count = ALTERNATIVES if alternatives is None else alternatives
        found = translator.inspect(
            lines, threads, glossary=terms, min_confidence=min_confidence, alternatives=count
        )
        return (json.dumps(asdict(translation), ensure_ascii=False) for translation in found)

    with open_output(output) as stream:
        for batch in iter_batches(input_path, BATCH_SENTENCES):
            put_lines(stream, answers(batch))
            stream.flush()
