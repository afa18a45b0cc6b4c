"""`smtflow align-sentences`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.cli.entries import DEFAULT_ENCODING, two_files
from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.sentalign import SentenceAlignOptions

_UNDETERMINED = "und"


def command(
    source: Path,
    target: Path,
    /,
    *,
    output: Output = STANDARD_STREAM,
    presplit: bool = False,
    source_language: Annotated[str, Parameter(name="--source")] = _UNDETERMINED,
    target_language: Annotated[str, Parameter(name="--target")] = _UNDETERMINED,
    encoding: str = DEFAULT_ENCODING,
    settings: Annotated[SentenceAlignOptions, FLATTEN] = SentenceAlignOptions(),
    threads: Threads = None,
) -> None:
    """Align the sentences of parallel documents, and write `source<TAB>target` pairs.

    Given two folders, the output is a folder with NAME.tsv, or NAME.beads, for each file.

    Parameters
    ----------
    source
        A document, or a folder of documents.
    target
        Its translation, or a folder of files with the same names.
    presplit
        Each line is a sentence already. Write beads such as `[0, 1]:[2]:0.97` in place of pairs.
    source_language
        The source's language code, for splitting sentences.
    target_language
        The target's language code.
    encoding
        The encoding of the documents.
    """
    from smtflow.core.lines import write_lines
    from smtflow.corpus.reading import read_documents
    from smtflow.sentalign.alignment import align_sentences
    from smtflow.sentalign.documents import align_documents
    from smtflow.sentalign.known_words import load_known_words

    if source.is_dir() and (output == STANDARD_STREAM or output.is_file()):
        raise InputError("folders of documents give a folder of results. Name one with -o.")
    documents = read_documents(two_files(source, target, encoding, "document"))
    sides = [(document.source, document.target) for document in documents]
    known = load_known_words(settings.aligner, settings.word_list)
    if presplit:
        suffix, results = (
            "beads",
            (beads.lines() for beads in align_sentences(sides, settings, threads, known)),
        )
    else:
        aligned = align_documents(sides, source_language, target_language, settings, threads, known)
        suffix, results = (
            "tsv",
            ([f"{pair.source}\t{pair.target}" for pair in each.pairs] for each in aligned),
        )
    for document, lines in zip(documents, results, strict=True):
        write_lines(output / f"{document.name}.{suffix}" if source.is_dir() else output, lines)
