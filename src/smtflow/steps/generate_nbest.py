"""The tuned decoder's n-best lists for a dev or test set."""

from smtflow.core.model_files import load_model
from smtflow.core.nbest import NBest
from smtflow.steps.context import Context
from smtflow.steps.decode_shard import own_lists
from smtflow.steps.lists import Lists, load_preprocessor
from smtflow.steps.sets import read_set_source


def run(context: Context) -> None:
    raw_sources = read_set_source(context)
    shards = [load_model(NBest, shard / "lists") for shard in context.parts()]
    nbest = NBest.concatenate(shards) if shards else own_lists(context, raw_sources)
    lists = Lists(load_preprocessor(context), raw_sources, nbest)
    lists.save(context)
    lists.export(context)
