"""`smtflow factors`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.cli.options import STANDARD_STREAM, Input, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.factors import WORD

_log = logging.getLogger(__name__)


def command(
    *,
    input: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    factors: str | None = None,
    language: str | None = None,
    annotations: Annotated[tuple[Path, ...], Parameter(consume_multiple=True)] = (),
    train: Path | None = None,
    raw: Annotated[bool, Parameter(negative=())] = False,
    threads: Threads = None,
) -> None:
    """Print tokenised text with its factors, as word|lemma|tag.

    Parameters
    ----------
    factors
        Those after the word, with commas between: lemma, stem, suffix, class, and from annotations tag,
        features and relation. By default lemma,suffix; with annotations, lemma,tag.
    language
        A code such as tr, for simplemma. Without one that it knows, a lemma that is not given is the stem.
    annotations
        Files of CoNLL-U or word|lemma|tag text that hold some or all of the sentences.
    train
        The text to learn from. By default it is the input.
    raw
        Tokenise the texts first.
    """
    from smtflow.core.escaping import escape
    from smtflow.core.lines import iter_lines, write_lines
    from smtflow.core.text import Text
    from smtflow.factors.annotator import train_annotator
    from smtflow.factors.given import Given
    from smtflow.text.tokenizer import tokenize

    factors = factors or ("lemma,tag" if annotations else "lemma,suffix")
    names = [name for name in factors.replace(",", " ").split() if name != WORD]
    read = tokenize if raw else Text.from_lines
    words = read(iter_lines(input))
    learnt_from = words if train is None else read(iter_lines(train))
    given = Given.read(annotations) if annotations else None
    if given is not None:
        covered = given.covered(words)
        if not covered and not given.covered(learnt_from):
            raise InputError("the annotations hold no sentence of the text. Name files made from that text.")
        _log.info("the annotations hold %d of the %d lines", covered, len(words))
    text = train_annotator(learnt_from, names, language, given, threads).annotate(words, given, threads)
    columns = (each.map_words(escape).lines() for each in (words, *map(text.factors.__getitem__, names)))
    rows = (zip(*(line.split() for line in lines), strict=True) for lines in zip(*columns, strict=True))
    write_lines(output, (" ".join(map("|".join, tokens)) for tokens in rows))
