"""The tuned decoder's n-best lists for a dev or test set."""

from smtflow.steps.context import Context
from smtflow.steps.lists import Lists, load_preprocessor
from smtflow.steps.models import load_decoder
from smtflow.steps.sets import read_set_source


def run(context: Context) -> None:
    raw_sources, preprocessor = read_set_source(context), load_preprocessor(context)
    nbest = load_decoder(context).decode(preprocessor.prepare_source(raw_sources), context.threads)
    lists = Lists(preprocessor, raw_sources, nbest)
    lists.save(context)
    lists.export(context)
