"""From raw documents to sentence pairs: split, align, and join the sentences of each bead."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from smtflow.sentalign.alignment import SentenceModel, align_with_model, fit_model
from smtflow.sentalign.beads import Beads
from smtflow.sentalign.paragraphs import Document
from smtflow.sentalign.splitting import Sentences, join_text, split_sentences
from smtflow.sentalign.word_pairs import WordPairs
from smtflow.settings.sentalign import SentenceAlignSettings


class SentencePair(NamedTuple):
    source: str
    target: str
    line: int
    """Where the source text starts in its document, counted from 1."""
    confidence: float


@dataclass(frozen=True, eq=False)
class AlignedDocument:
    source: Sentences
    target: Sentences
    beads: Beads
    """Over `source.texts` and `target.texts`."""

    @property
    def pairs(self) -> list[SentencePair]:
        """The beads that have text on both sides."""
        pairs = []
        for bead in self.beads:
            source = join_text([self.source.texts[sentence] for sentence in bead.source])
            target = join_text([self.target.texts[sentence] for sentence in bead.target])
            if source and target:
                pairs.append(SentencePair(source, target, self.source.lines[bead.source[0]], bead.confidence))
        return pairs


def split_documents(
    documents: Iterable[Document], source_language: str, target_language: str
) -> list[Document]:
    """The sentences that `align_documents` aligns, for `fit_model`."""
    return [
        (split_sentences(source, source_language).texts, split_sentences(target, target_language).texts)
        for source, target in documents
    ]


def align_documents(
    documents: Sequence[Document],
    source_language: str,
    target_language: str,
    settings: SentenceAlignSettings,
    threads: int | None = None,
    known: WordPairs | SentenceModel | None = None,
) -> list[AlignedDocument]:
    """Align (source, target) documents, each given as its raw lines.

    A model is fitted to them, with the help of any `known` word pairs, unless `known` is a whole model.
    """
    sources = [split_sentences(source, source_language) for source, _ in documents]
    targets = [split_sentences(target, target_language) for _, target in documents]
    split = [(source.texts, target.texts) for source, target in zip(sources, targets, strict=True)]
    model = known if isinstance(known, SentenceModel) else fit_model(split, settings, threads, known)
    return list(map(AlignedDocument, sources, targets, align_with_model(split, model, settings, threads)))
