"""Sentence alignment by either method.

`fit_model` looks at the whole corpus. Given its result, `align_with_model` treats each document alone,
so documents can be divided among jobs in any way with the same beads.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from smtflow.core.errors import InputError
from smtflow.core.parallel import map_threads, with_progress
from smtflow.sentalign.beads import Beads
from smtflow.sentalign.gale_church import align_by_length, fit_length_model
from smtflow.sentalign.lengths import LengthModel
from smtflow.sentalign.lexical import LexicalModel, fit_lexical_model
from smtflow.sentalign.paragraphs import Document, searched_lines, with_blank_lines
from smtflow.sentalign.word_pairs import WordPairs
from smtflow.settings.sentalign import SentenceAlignSettings

_SAMPLE_SENTENCES = 20_000


@dataclass(frozen=True, eq=False)
class SentenceModel:
    """Holds the model of one method."""

    lengths: LengthModel | None = None
    lexical: LexicalModel | None = None


def _sample(documents: Sequence[Document], settings: SentenceAlignSettings) -> list[Document]:
    """Evenly spaced documents with text on both sides."""
    filled = [document for document in documents if all(any(map(str.strip, side)) for side in document)]
    step = max(sum(len(source) for source, _ in filled) // _SAMPLE_SENTENCES, 1)
    return [searched_lines(document, settings.paragraphs)[1] for document in filled[::step]]


def fit_model(
    documents: Sequence[Document],
    settings: SentenceAlignSettings,
    threads: int | None = None,
    known: WordPairs | None = None,
) -> SentenceModel:
    """`known` translations add to those that the lexical method learns."""
    if known and settings.method != "lexical":
        raise InputError(
            f"{settings.method} uses no words. Choose the lexical method, or give no word pairs."
        )
    sample = _sample(documents, settings)
    if sample and settings.method == "lexical":
        return SentenceModel(lexical=fit_lexical_model(sample, settings, known, threads))
    return SentenceModel(lengths=fit_length_model(sample, settings, threads))


def align_with_model(
    documents: Sequence[Document],
    model: SentenceModel,
    settings: SentenceAlignSettings,
    threads: int | None = None,
) -> list[Beads]:
    def align(document: Document) -> Beads:
        lines, searched = searched_lines(document, settings.paragraphs)
        if model.lexical:
            return with_blank_lines(model.lexical.align(searched), lines, document)
        assert model.lengths
        return with_blank_lines(align_by_length(searched, model.lengths), lines, document)

    return list(with_progress(map_threads(align, documents, threads), len(documents), "aligning documents"))


def align_sentences(
    documents: Sequence[Document],
    settings: SentenceAlignSettings,
    threads: int | None = None,
    known: WordPairs | None = None,
) -> list[Beads]:
    """The beads of each (source, target) document. A line is a sentence, or blank between paragraphs."""
    return align_with_model(documents, fit_model(documents, settings, threads, known), settings, threads)
