"""The sentence pairs and beads of a share of the documents."""

import logging

from smtflow.core.lines import write_lines
from smtflow.core.model_files import load_model
from smtflow.corpus.pairs import Pairs
from smtflow.sentalign.alignment import SentenceModel
from smtflow.sentalign.documents import align_documents
from smtflow.settings.sentalign import SentenceAlignSettings
from smtflow.steps.context import Context
from smtflow.steps.documents import DocumentFiles, own_documents
from smtflow.steps.fit_sentence_model import known_words

_log = logging.getLogger(__name__)


def _align_entry(context: Context, name: str, documents: list[DocumentFiles]) -> None:
    source, target = context.job.inputs[name].languages
    settings = SentenceAlignSettings(**context.settings["sentalign"])
    known = (
        load_model(SentenceModel, context.part("model") / name) if context.job.share else known_words(context)
    )
    sides = [document.read() for document in documents]
    aligned = align_documents(sides, source, target, settings, context.threads, known)
    parts, beads = [], ["document\tbead"] if context.shard[0] == 0 else []
    for document, result in zip(documents, aligned, strict=True):
        found, origin = result.pairs, document.origin
        parts.append(
            Pairs.from_lines(
                [p.source for p in found], [p.target for p in found], origin, [p.line for p in found]
            )
        )
        beads += [f"{origin}\t{bead}" for bead in result.beads.lines()]
    pairs = Pairs.concatenate(parts)
    pairs.save(context.output / f"{name}.pairs.tsv")
    write_lines(context.output / f"{name}.beads.tsv", beads)
    _log.info("%s: %d sentence pairs from %d documents", name, len(pairs), len(documents))


def run(context: Context) -> None:
    for name, documents in own_documents(context).items():
        _align_entry(context, name, documents)
