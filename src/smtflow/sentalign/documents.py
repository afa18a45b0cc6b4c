"""From raw documents to sentence pairs: split, align, and join the sentences of each bead."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from smtflow.sentalign.beads import Beads
from smtflow.sentalign.gale_church import Document, align_with_model, estimate_length_model
from smtflow.sentalign.lengths import LengthModel
from smtflow.sentalign.splitting import Sentences, join_text, split_sentences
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


def fit_length_model(
    documents: Iterable[Document],
    source_language: str,
    target_language: str,
    settings: SentenceAlignSettings,
    threads: int | None = None,
) -> LengthModel:
    """The model that `align_documents` would estimate from these documents."""
    split = [
        (split_sentences(source, source_language).texts, split_sentences(target, target_language).texts)
        for source, target in documents
    ]
    return estimate_length_model(split, settings, threads)


def align_documents(
    documents: Sequence[Document],
    source_language: str,
    target_language: str,
    settings: SentenceAlignSettings,
    threads: int | None = None,
    model: LengthModel | None = None,
) -> list[AlignedDocument]:
    """Align (source, target) documents, each given as its raw lines. Their own model is the default."""
    sources = [split_sentences(source, source_language) for source, _ in documents]
    targets = [split_sentences(target, target_language) for _, target in documents]
    split = [(source.texts, target.texts) for source, target in zip(sources, targets, strict=True)]
    model = model or estimate_length_model(split, settings, threads)
    return list(map(AlignedDocument, sources, targets, align_with_model(split, model, settings, threads)))
