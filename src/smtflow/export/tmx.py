"""Sentence pairs as TMX 1.4, written one at a time."""

import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, open_output, put_lines
from smtflow.experiment.store import read_json

# XML 1.0 cannot hold these, not even as references.
find_illegal_character = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]").search


class TmxCounts(NamedTuple):
    written: int
    left_out: int
    """Pairs with a character that XML cannot hold."""


def write_tmx(
    pairs: Iterable[tuple[str, str]], source_language: str, target_language: str, output: str | Path
) -> TmxCounts:
    source, target = (quoteattr(code.replace("_", "-")) for code in (source_language, target_language))
    header = (
        f'<header creationtool="smtflow" creationtoolversion="{version("smtflow")}" segtype="sentence" '
        f'o-tmf="smtflow" adminlang="en" srclang={source} datatype="plaintext"/>'
    )
    written = left_out = 0
    with open_output(output) as stream:
        put_lines(stream, ['<?xml version="1.0" encoding="UTF-8"?>', '<tmx version="1.4">', header, "<body>"])
        for source_text, target_text in pairs:
            if find_illegal_character(source_text) or find_illegal_character(target_text):
                left_out += 1
                continue
            stream.write(
                f"<tu>\n  <tuv xml:lang={source}><seg>{escape(source_text)}</seg></tuv>\n"
                f"  <tuv xml:lang={target}><seg>{escape(target_text)}</seg></tuv>\n</tu>\n".encode()
            )
            written += 1
        put_lines(stream, ["</body>", "</tmx>"])
    return TmxCounts(written, left_out)


def _training_pairs(path: Path) -> Iterator[tuple[str, str]]:
    for number, row in enumerate(iter_raw_lines(path), 1):
        if len(fields := row.split("\t")) != 4:
            raise InputError("expected origin, line, source and target, with tabs between.", path, number)
        yield fields[2], fields[3]


def export_tmx(experiment: str | Path, output: str | Path) -> TmxCounts:
    """Write the training pairs of an experiment, given its folder, such as `results/main`."""
    record, corpus = Path(experiment, "experiment.json"), Path(experiment, "prepare_corpus", "train.tsv")
    if not (record.is_file() and corpus.is_file()):
        raise InputError(
            "there is no prepared corpus here. Name an experiment that has run, such as results/main.",
            experiment,
        )
    config = read_json(record)["config"]
    return write_tmx(_training_pairs(corpus), config["source"], config["target"], output)
