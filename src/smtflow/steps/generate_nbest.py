"""The tuned decoder's n-best lists for a dev or test set."""

from smtflow.core.model_files import load_model
from smtflow.core.nbest import NBest
from smtflow.experiment.store import write_json
from smtflow.steps.context import Context
from smtflow.steps.decode_shard import decode_lists, sentences_to_translate
from smtflow.steps.lists import Lists, load_preprocessor
from smtflow.steps.models import analyse


def run(context: Context) -> None:
    paragraphs = sentences_to_translate(context)
    analyses = analyse(context, paragraphs.sentences)
    shards = [load_model(NBest, shard / "lists") for shard in context.parts()]
    nbest = NBest.concatenate(shards) if shards else decode_lists(context, analyses)
    lists = Lists(load_preprocessor(context), paragraphs.sentences, analyses, nbest)
    lists.save(context)
    lists.export(context)
    write_json(context.output / "line_offsets.json", paragraphs.offsets)
