"""The entries of `corpus.train` that hold documents."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from smtflow.core.lines import read_lines
from smtflow.corpus.files import document_files
from smtflow.settings.corpus import CorpusEntry
from smtflow.steps.context import Context


class DocumentFiles(NamedTuple):
    entry: str
    origin: str
    source: Path
    target: Path
    encoding: str

    def read(self) -> tuple[list[str], list[str]]:
        return read_lines(self.source, self.encoding), read_lines(self.target, self.encoding)


def entry_names(context: Context) -> list[str]:
    return [name for name in context.job.inputs if name.startswith("corpus.")]


def _all_documents(context: Context) -> Iterator[DocumentFiles]:
    for name in entry_names(context):
        entry = CorpusEntry(**context.job.inputs[name].entry)
        assert entry.source
        files = document_files(entry.source, entry.target[0])
        for document, source, target in files:
            # A lone file's name is not in the key, so it stays out of the result.
            origin = f"{name} {document}" if len(files) > 1 else name
            yield DocumentFiles(name, origin, source, target, entry.encoding)


def own_documents(context: Context) -> dict[str, list[DocumentFiles]]:
    """The job's share of all the documents, by entry."""
    documents = list(_all_documents(context))
    own = documents[slice(*context.bounds(len(documents)))]
    return {name: [document for document in own if document.entry == name] for name in entry_names(context)}
