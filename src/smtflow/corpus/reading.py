"""Corpus entries as raw, normalised text. Reading imports neither Numba nor NumPy."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.languages import language_tag
from smtflow.core.lines import MAX_LINE_CHARACTERS, iter_raw_lines, read_lines, read_parallel
from smtflow.corpus.downloads import fetch_entry
from smtflow.corpus.files import document_files
from smtflow.corpus.formats.json_lines import read_json_lines
from smtflow.corpus.formats.languages import Languages
from smtflow.corpus.formats.limits import TOO_LONG, check_expansion
from smtflow.corpus.formats.pipes import SEPARATOR, read_pipes
from smtflow.corpus.formats.tables import HEAD_ROWS, read_table
from smtflow.corpus.formats.tmx import read_tmx
from smtflow.corpus.formats.xliff import read_xliff
from smtflow.corpus.pairs import DocumentPair, EvaluationSet, Pairs, Row
from smtflow.corpus.po import read_package, read_po
from smtflow.settings.corpus import CorpusEntry, Format


def _format_of(head: list[str], path: Path, entry: CorpusEntry) -> Format:
    """For a name such as `corpus.txt`. A wrong choice cannot pass, since every later line must fit it."""
    filled = [line for line in head if line.strip()]
    if filled and filled[0].lstrip().startswith('{"') and filled[0].rstrip().endswith("}"):
        return "jsonl"
    tabs, pipes = (sum(mark in line for line in filled) for mark in ("\t", SEPARATOR))
    if tabs > pipes or entry.columns or not filled:
        return "tsv"
    if pipes > tabs:
        return "pipes"
    raise InputError(
        "neither its suffix nor its first lines tell its format. Set `format` to tsv, csv, jsonl, pipes, "
        "tmx, xliff or po. For a file in each language, give `source` and `target`.",
        path,
    )


def _text_rows(path: Path, entry: CorpusEntry, languages: Languages) -> Iterator[Row]:
    check_expansion(path)
    rest = iter_raw_lines(path, entry.encoding)
    head = list(islice(rest, HEAD_ROWS))
    if len(head) == 1:
        # Excel for the Mac ends every line with a lone CR.
        head = head[0].split("\r") if head[0].count("\r") > 1 else head
    file_format, lines = entry.file_format or _format_of(head, path, entry), chain(head, rest)
    if file_format == "jsonl":
        return read_json_lines(lines, path, languages, entry.columns)
    if file_format == "pipes":
        return read_pipes(lines, path)
    return read_table(list(lines), path, languages, entry, is_csv=file_format == "csv")


def _read_file(path: Path, entry: CorpusEntry, languages: Languages) -> Pairs:
    if language_tag(languages[0]) == language_tag(languages[1]) and entry.file_format in (
        "tmx",
        "xliff",
        "po",
    ):
        raise InputError(f"both languages are {languages[0]}. Name two, such as en-US and en-GB.", path)
    if entry.file_format == "po":
        pairs = read_po(path, *languages)
    elif entry.file_format == "tmx":
        pairs = Pairs.from_rows(read_tmx(path, languages), path)
    elif entry.file_format == "xliff":
        pairs = Pairs.from_rows(read_xliff(path, languages), path)
    else:
        pairs = Pairs.from_rows(_text_rows(path, entry, languages), path)
    for side in (pairs.source, pairs.target):
        if len(longest := max(side, key=len, default="")) > MAX_LINE_CHARACTERS:
            raise InputError(TOO_LONG, path, pairs.lines[side.index(longest)])
    return pairs


def _read_sides(entry: CorpusEntry) -> list[list[str]]:
    for path in entry.places:
        check_expansion(Path(path))
    return read_parallel(entry.places, entry.encoding)


def _read_document(path: Path, encoding: str) -> list[str]:
    check_expansion(path)
    return read_lines(path, encoding)


def read_pairs(entry: CorpusEntry, source_language: str, target_language: str) -> Pairs:
    entry = fetch_entry(entry)
    if entry.package:
        return read_package(entry.package, source_language, target_language)
    if entry.file:
        return _read_file(Path(entry.file), entry, (source_language, target_language))
    if not entry.source or entry.unit == "document":
        raise InputError(
            "documents have no pairs until they are aligned. Use `read_documents`.", entry.source
        )
    source, target, *_ = _read_sides(entry)
    return Pairs.from_lines(source, target, entry.source)


def read_test_set(entry: CorpusEntry, source_language: str, target_language: str) -> EvaluationSet:
    """A dev or test set, line for line: nothing is dropped."""
    if entry.source:
        source, *references = _read_sides(fetch_entry(entry))
    else:
        pairs = read_pairs(entry, source_language, target_language)
        source, references = pairs.source, [pairs.target]
    if not any(source):
        raise InputError(
            "this dev or test set has no sentences. Name another, or leave it out to have one held out.",
            entry.source or entry.file or entry.package,
        )
    return EvaluationSet(source, references)


def read_documents(entry: CorpusEntry) -> list[DocumentPair]:
    entry = fetch_entry(entry)
    if not entry.source:
        raise InputError("documents come as `source` and `target`. Name two files or two folders.")
    return [
        DocumentPair(name, _read_document(source, entry.encoding), _read_document(target, entry.encoding))
        for name, source, target in document_files(entry.source, entry.target[0])
    ]
