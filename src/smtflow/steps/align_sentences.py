"""Documents to sentence pairs, and their beads, for each entry of `corpus.train` that holds documents."""

import shutil

from smtflow.core.lines import open_output
from smtflow.steps.context import Context
from smtflow.steps.documents import entry_names


def _join_shards(context: Context, file_name: str) -> None:
    with open_output(context.output / file_name) as joined:
        for folder in context.parts():
            with (folder / file_name).open("rb") as shard:
                shutil.copyfileobj(shard, joined)


def run(context: Context) -> None:
    if context.parts():
        for name in entry_names(context):
            _join_shards(context, f"{name}.pairs.tsv")
            _join_shards(context, f"{name}.beads.tsv")
    elif context.job.inputs:
        # Most corpora have no documents, and need not wait for this import.
        from smtflow.steps import align_sentences_shard

        align_sentences_shard.run(context)
