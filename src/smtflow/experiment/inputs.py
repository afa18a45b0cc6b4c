"""Outside text, hashed and checked before any work starts.

Both take a pass over the files, so both are remembered. A file is hashed again whenever its size,
inode or change time differs; unlike the modification time, no copy or restore can set that back.
"""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from smtflow.core.errors import InputError
from smtflow.core.lines import common_length, iter_raw_lines
from smtflow.core.plugins import Plugin, anchored, source_file
from smtflow.core.sources import source_digest
from smtflow.corpus.downloads import download, local_entry, planned_downloads
from smtflow.corpus.files import entry_files
from smtflow.corpus.formats.limits import check_expansion
from smtflow.experiment.job import PLUGIN, Input, digest, file_digest
from smtflow.experiment.store import read_json, write_json
from smtflow.settings.corpus import CorpusEntry, GoldSettings
from smtflow.settings.sentalign import SentenceAlignOptions

# A file this fresh could change again within one tick of a coarse file system's clock.
_SETTLED_SECONDS = 2

_log = logging.getLogger(__name__)


def _measure_lines(paths: list[Path], encoding: str) -> tuple[int, int]:
    """Sentences and characters of line-parallel files, without holding them in memory."""
    lengths, filled, characters = [], [], 0
    for path in paths:
        check_expansion(path)
        number = last_filled = 0
        for number, line in enumerate(iter_raw_lines(path, encoding), 1):
            characters += len(line)
            last_filled = number if line.strip() else last_filled
        lengths.append(number)
        filled.append(last_filled)
    return common_length(paths, lengths, filled), characters


def _measure(entry: CorpusEntry, languages: list[str], is_training: bool) -> tuple[int, int]:
    """Read an entry as its step will, so that any fault shows now."""
    if is_training and entry.source and entry.unit == "sentence":
        return _measure_lines(list(map(Path, entry.places)), entry.encoding)
    # Importing the readers would slow a run that has nothing to read.
    from smtflow.corpus.reading import read_documents, read_pairs, read_test_set

    if not is_training:
        sides = [read_test_set(entry, *languages).source]
    elif entry.unit == "document":
        sides = [side for document in read_documents(entry) for side in (document.source, document.target)]
    else:
        pairs = read_pairs(entry, *languages)
        sides = [pairs.source, pairs.target]
    return len(sides[0]), sum(len(line) for side in sides for line in side)


def _format_name(path: Path, entry: CorpusEntry) -> str:
    """As much of a file's name as can change what is read from it."""
    if entry.package:
        return path.name
    if entry.source and entry.unit == "document" and Path(entry.source).is_dir():
        return path.relative_to(
            entry.source if path.is_relative_to(entry.source) else entry.target[0]
        ).as_posix()
    return entry.file_format or ""


def _model_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.*"))


class Inputs:
    def __init__(self, folder: Path, memory: Path, downloads: Path, *, may_download: bool) -> None:
        self._folder = folder
        self._memory, self._downloads, self._may_download = memory, downloads, may_download
        self._remembered: dict[str, Any] = read_json(memory) if memory.exists() else {}
        self._known = dict(self._remembered)
        self._hashes: dict[Path, str] = {}
        self._absent: set[Path] = set()
        self._described: dict[tuple, Input] = {}

    def save(self) -> None:
        if self._known != self._remembered:
            write_json(self._memory, self._known)

    def _hash(self, path: Path) -> str:
        if path not in self._hashes:
            if not path.exists():
                raise InputError("no such file. Check the path.", path)
            if not path.is_file():
                raise InputError("an experiment reads its text more than once. Name a regular file.", path)
            status = path.stat()
            stamp = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
            known_stamp, known_hash = self._known.get(ascii(path), (None, ""))
            self._hashes[path] = known_hash if known_stamp == stamp else file_digest(path)
            if time.time() - status.st_ctime > _SETTLED_SECONDS:
                self._known[ascii(path)] = [stamp, self._hashes[path]]
        return self._hashes[path]

    def _content(self, entry: CorpusEntry, languages: list[str], paths: list[Path]) -> dict[str, Any]:
        content = {"files": [[_format_name(path, entry), self._hash(path)] for path in paths]}
        options = entry.model_dump(mode="json", exclude={"source", "target", "file"}, exclude_defaults=True)
        is_plain = entry.source and entry.unit == "sentence"
        return content | options | ({} if is_plain else {"languages": languages})

    def _fetch(self, entry: CorpusEntry) -> bool:
        """Whether all its URLs' files are here. Their checksums give the keys even if they are not."""
        planned = planned_downloads(entry, self._downloads)
        for url, checksum, path in planned:
            if path not in self._absent and not (path.is_file() and self._hash(path) == checksum):
                if self._may_download:
                    download(url, checksum, path)
                else:
                    _log.info("a run would first download %s", url)
                    self._absent.add(path)
            self._hashes[path] = checksum
        return self._absent.isdisjoint(path for *_, path in planned)

    def _describe(
        self, entry: CorpusEntry, languages: list[str], is_training: bool, source_only: bool
    ) -> Input:
        is_here, entry = self._fetch(entry), local_entry(entry, self._downloads)
        paths = entry_files(entry, *languages) if is_here else list(map(Path, entry.places))
        check = digest([self._content(entry, languages, paths), is_training, source_digest(__name__)])
        if is_here and check not in self._known:
            self._known[check] = list(_measure(entry, languages, is_training))
        used = [Path(entry.source)] if source_only and entry.source else paths
        files = {str(path): self._hash(path) for path in used}
        content = self._content(entry, languages, used)
        return Input(
            entry.model_dump(mode="json"), languages, files, content, *self._known.get(check, (0, 0))
        )

    def _describe_files(self, entry: dict[str, str], paths: list[Path], read: Callable[[], object]) -> Input:
        """Files that count by their content alone. `read` shows any fault in them now."""
        files = {str(path): self._hash(path) for path in paths}
        content = {"kind": list(entry), "files": [["", self._hash(path)] for path in paths]}
        if (check := digest([content, source_digest(__name__)])) not in self._known:
            read()
            self._known[check] = []
        return Input(entry, [], files, content, 0, 0)

    def describe_known_words(self, options: SentenceAlignOptions) -> Input:
        """The sentence aligner's saved word aligner or word list."""
        entry = options.model_dump(mode="json", include={"aligner", "word_list"}, exclude_none=True)
        (place,) = entry.values()
        paths = _model_files(Path(place)) if options.aligner else [Path(place)]

        def read() -> None:
            from smtflow.sentalign.known_words import load_known_words

            load_known_words(**entry)

        return self._describe_files(entry, paths, read)

    def describe_aligner(self, folder: Path) -> Input:
        def read() -> None:
            from smtflow.align.aligner import Aligner
            from smtflow.core.model_files import load_model

            load_model(Aligner, folder)

        return self._describe_files({"aligner": str(folder)}, _model_files(folder), read)

    def describe_plugin(self, name: str) -> Input:
        """A user's code, which counts by its source file. It is loaded now, so that any fault shows."""
        name = anchored(name, self._folder)
        path = source_file(name)
        Plugin.named(name).load()
        content = {"files": [["", self._hash(path)]]}
        return Input({PLUGIN: name}, [], {str(path): self._hash(path)}, content, 0, 0)

    def describe_gold(self, gold: GoldSettings) -> Input:
        paths = [gold.source, gold.target, gold.links]

        def read() -> None:
            from smtflow.align.given_links import read_gold_set

            read_gold_set(*paths)

        return self._describe_files(gold.model_dump(mode="json"), paths, read)

    def describe_annotation(self, path: Path) -> Input:
        def read() -> None:
            from smtflow.factors.files import read_annotated

            read_annotated(path)

        return self._describe_files({"annotation": str(path)}, [path], read)

    def describe_rules(self, path: Path) -> tuple[Input, list[str]]:
        """A user's reordering rules, and the factors that they read."""
        described = self._describe_files({"rules": str(path)}, [path], lambda: None)
        if (check := digest([described.content, "needs", source_digest(__name__)])) not in self._known:
            from smtflow.reorder.rules import read_rules

            self._known[check] = sorted(read_rules(path).needs)
        return described, self._known[check]

    def describe_text(self, path: Path) -> Input:
        """Monolingual text."""
        described = self._describe_files({"text": str(path)}, [path], lambda: None)
        if (check := digest([described.content, "size", source_digest(__name__)])) not in self._known:
            if not any(map(str.strip, iter_raw_lines(path))):
                raise InputError("the file has no text. Name one with a sentence a line.", path)
            self._known[check] = list(_measure_lines([path], "utf-8"))
        return replace(described, characters=self._known[check][1])

    def describe(
        self, entry: CorpusEntry, languages: list[str], *, is_training: bool, source_only: bool = False
    ) -> Input:
        """With `source_only`, an edit to the references leaves the result as it is."""
        request = (entry, *languages, is_training, source_only)
        if request not in self._described:
            self._described[request] = self._describe(entry, languages, is_training, source_only)
        return self._described[request]
