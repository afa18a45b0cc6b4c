"""The sentence model of each entry that holds documents, for all shards to align with."""

from smtflow.core.model_files import save_model
from smtflow.sentalign.alignment import fit_model
from smtflow.sentalign.documents import split_documents
from smtflow.sentalign.known_words import load_known_words
from smtflow.sentalign.word_pairs import WordPairs
from smtflow.settings.sentalign import SentenceAlignSettings
from smtflow.steps.context import Context
from smtflow.steps.documents import DocumentFiles, own_documents


def known_words(context: Context) -> WordPairs | None:
    files = context.job.inputs.get("sentalign")
    return load_known_words(**files.entry) if files else None


def run(context: Context) -> None:
    settings, known = SentenceAlignSettings(**context.settings["sentalign"]), known_words(context)
    for name, documents in own_documents(context).items():
        split = split_documents(map(DocumentFiles.read, documents), *context.job.inputs[name].languages)
        save_model(fit_model(split, settings, context.threads, known), context.output / name)
