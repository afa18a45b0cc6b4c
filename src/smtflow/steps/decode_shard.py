"""The tuned decoder's n-best lists for a share of a dev or test set."""

from dataclasses import replace

from smtflow.core.model_files import save_model
from smtflow.core.nbest import NBest
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.steps.models import load_decoder
from smtflow.steps.sets import read_set_source
from smtflow.text.paragraphs import Paragraphs


def sentences_to_translate(context: Context) -> Paragraphs:
    """The set's lines, split as `smtflow translate` splits them if the job has their language."""
    lines = read_set_source(context)
    if "source" in context.settings:
        return Paragraphs.split(lines, context.settings["source"])
    return Paragraphs(lines, list(range(len(lines) + 1)))


def own_lists(context: Context, raw_sources: list[str]) -> NBest:
    sources = load_preprocessor(context).prepare_source(raw_sources[slice(*context.bounds(len(raw_sources)))])
    nbest = replace(load_decoder(context), with_sums=True).decode(sources, context.threads)
    # The decoder's vocabulary depends on which sentences it is given together. This one does not.
    return replace(nbest, candidates=nbest.candidates.compact())


def run(context: Context) -> None:
    save_model(own_lists(context, sentences_to_translate(context).sentences), context.output / "lists")
