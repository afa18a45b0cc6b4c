"""Text with a tag for each word: a line of tags for each sentence, CoNLL columns, or CoNLL-U."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise, read_parallel
from smtflow.projection.bio import SPAN_TAG

CONLLU_COLUMNS, _CONLLU_WORD, CONLLU_TAG = 10, 2, 4
_NO_WORD = re.compile(r"-DOCSTART-(\s|$)|# [^\t=]+ = |# new(doc|par)\s*$")
# A comment, a token of several words such as 1-2, or an empty node such as 1.1.
_NO_CONLLU_WORD = re.compile(r"#|[0-9]+[-.][0-9]+\s")


class TaggedSentence(NamedTuple):
    words: list[str]
    tags: list[str]
    lines: list[int]
    """Where each tag stands in its file."""


@dataclass(frozen=True)
class TaggedText:
    sentences: list[TaggedSentence]
    path: Path
    """Of the tags."""

    def check_span_tags(self) -> None:
        for sentence in self.sentences:
            for tag, line in zip(sentence.tags, sentence.lines, strict=True):
                if not SPAN_TAG.fullmatch(tag):
                    raise InputError(
                        f"{tag[:40]!r} is not a span's tag, such as B-PER, I-PER or O. "
                        "Mend it, or project each word's tag by itself with --unit word.",
                        self.path,
                        line,
                    )


def read_tag_lines(text_path: Path, tags_path: Path) -> TaggedText:
    sentences = []
    for number, (line, tag_line) in enumerate(zip(*read_parallel([text_path, tags_path]), strict=True), 1):
        words, tags = line.split(), tag_line.split()
        if len(words) != len(tags):
            problem = f"there are {len(tags)} tags for the {len(words)} words in {text_path}."
            raise InputError(f"{problem} Give one for each word.", tags_path, number)
        sentences.append(TaggedSentence(words, tags, [number] * len(tags)))
    return TaggedText(sentences, tags_path)


def _blocks(path: Path, skipped: re.Pattern[str]) -> Iterator[list[tuple[int, list[str]]]]:
    """For each sentence, its rows as line number and cells."""
    for is_filled, lines in groupby(enumerate(iter_raw_lines(path), 1), lambda row: bool(row[1].strip())):
        rows = [
            (
                number,
                [normalise(cell) for cell in line.rstrip().split("\t" if "\t" in line.strip() else None)],
            )
            for number, line in lines
            if is_filled and not skipped.match(line.lstrip(" "))
        ]
        if rows:
            yield rows


def read_conll(
    path: Path, *, is_conllu: bool = False, word_column: int | None = None, tag_column: int | None = None
) -> TaggedText:
    """Columns count from 1. By default they are the first and the last, or FORM and UPOS in CoNLL-U."""
    sentences, width = [], CONLLU_COLUMNS if is_conllu else 0
    for rows in _blocks(path, _NO_CONLLU_WORD if is_conllu else _NO_WORD):
        width = width or len(rows[0][1])
        word = word_column or (_CONLLU_WORD if is_conllu else 1)
        tag = tag_column or (CONLLU_TAG if is_conllu else width)
        for number, cells in rows:
            if len(cells) != width:
                problem = f"there are {len(cells)} columns, not {width}. Give each row the same columns."
                raise InputError(problem, path, number)
            if word == tag or max(word, tag) > width or not (cells[word - 1] and cells[tag - 1]):
                problem = f"expected a word in column {word} and its tag in another, column {tag}."
                raise InputError(
                    f"{problem} Mend the row, or set --word-column and --tag-column.", path, number
                )
        # A word may hold a space, and still has one position.
        words = [cells[word - 1].replace(" ", "_") for _, cells in rows]
        sentences.append(TaggedSentence(words, [cells[tag - 1] for _, cells in rows], [n for n, _ in rows]))
    return TaggedText(sentences, path)


def conll_lines(sentences: Iterable[str], tags: Iterable[list[str]]) -> Iterator[str]:
    for sentence, own in zip(sentences, tags, strict=True):
        yield from map("{}\t{}".format, sentence.split(), own)
        yield ""


def conllu_lines(sentences: Iterable[str], tags: Iterable[list[str]], tag_column: int) -> Iterator[str]:
    for number, (sentence, own) in enumerate(zip(sentences, tags, strict=True), 1):
        if not sentence:
            continue
        yield from (f"# sent_id = {number}", f"# text = {sentence}")
        for position, (word, tag) in enumerate(zip(sentence.split(), own, strict=True), 1):
            cells = [str(position), word, *"_" * (CONLLU_COLUMNS - 2)]
            cells[tag_column - 1] = tag
            yield "\t".join(cells)
        yield ""
