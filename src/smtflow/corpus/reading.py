"""Corpus entries as raw, normalised text. Reading imports neither Numba nor NumPy."""

from collections.abc import Callable
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.lines import read_lines, read_parallel
from smtflow.corpus.files import document_files
from smtflow.corpus.pairs import DocumentPair, EvaluationSet, Pairs
from smtflow.corpus.po import read_package, read_po
from smtflow.settings.corpus import CorpusEntry

READERS: dict[str, Callable[[Path, str, str], Pairs]] = {".po": read_po}
"""The readers of files that hold both languages, by suffix. Each takes the path and the two languages."""

_COMPRESSED = (".gz", ".bz2", ".xz")


def _read_file(path: Path, source_language: str, target_language: str) -> Pairs:
    suffix = (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix.lower()
    if suffix not in READERS:
        raise InputError(
            f"`file` reads {', '.join(READERS)} files. For plain text, give `source` and `target`.",
            path,
        )
    return READERS[suffix](path, source_language, target_language)


def read_pairs(entry: CorpusEntry, source_language: str, target_language: str) -> Pairs:
    if entry.package:
        return read_package(entry.package, source_language, target_language)
    if entry.file:
        return _read_file(entry.file, source_language, target_language)
    if not entry.source or entry.unit == "document":
        raise InputError(
            "documents have no pairs until they are aligned. Use `read_documents`.", entry.source
        )
    source, target = read_parallel([entry.source, entry.target[0]], entry.encoding)
    return Pairs.from_lines(source, target, entry.source)


def read_test_set(entry: CorpusEntry, source_language: str, target_language: str) -> EvaluationSet:
    """A dev or test set, line for line: nothing is dropped."""
    if entry.source:
        source, *references = read_parallel([entry.source, *entry.target], entry.encoding)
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
    if not entry.source:
        raise InputError("documents come as `source` and `target`. Name two files or two folders.")
    return [
        DocumentPair(name, read_lines(source, entry.encoding), read_lines(target, entry.encoding))
        for name, source, target in document_files(entry.source, entry.target[0])
    ]
