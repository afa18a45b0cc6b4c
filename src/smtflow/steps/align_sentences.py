"""Documents to sentence pairs, and their beads, for each entry of `corpus.train` that holds documents."""

import logging

from smtflow.core.lines import write_lines
from smtflow.corpus.pairs import Pairs
from smtflow.steps.context import Context

_log = logging.getLogger(__name__)


def _align_entry(context: Context, name: str) -> None:
    # Most corpora have no documents, and need not wait for these.
    from smtflow.corpus.reading import read_documents
    from smtflow.sentalign.documents import align_documents
    from smtflow.settings.corpus import CorpusEntry
    from smtflow.settings.sentalign import SentenceAlignSettings

    text = context.job.inputs[name]
    documents = read_documents(CorpusEntry(**text.entry))
    settings = SentenceAlignSettings(**context.settings["sentalign"])
    sides = [(document.source, document.target) for document in documents]
    aligned = align_documents(sides, text.languages[0], text.languages[1], settings, context.threads)
    parts, beads = [], ["document\tbead"]
    for document, result in zip(documents, aligned, strict=True):
        # A lone file's name is not in the key, so it stays out of the result.
        origin = f"{name} {document.name}" if len(documents) > 1 else name
        found = result.pairs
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
    for name in context.job.inputs:
        _align_entry(context, name)
