"""The length model of each entry that holds documents, for all shards to align with."""

from smtflow.core.model_files import save_model
from smtflow.sentalign.documents import fit_length_model
from smtflow.settings.sentalign import SentenceAlignSettings
from smtflow.steps.context import Context
from smtflow.steps.documents import DocumentFiles, own_documents


def run(context: Context) -> None:
    settings = SentenceAlignSettings(**context.settings["sentalign"])
    for name, documents in own_documents(context).items():
        source, target = context.job.inputs[name].languages
        model = fit_length_model(
            map(DocumentFiles.read, documents), source, target, settings, context.threads
        )
        save_model(model, context.output / name)
