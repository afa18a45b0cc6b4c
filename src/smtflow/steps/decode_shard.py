"""The tuned decoder's n-best lists for a share of a dev or test set."""

from dataclasses import replace

from smtflow.analyse.analyses import Analyses
from smtflow.core.model_files import save_model
from smtflow.core.nbest import NBest
from smtflow.decode.cascade import decode_analyses
from smtflow.steps.context import Context
from smtflow.steps.models import analyse, load_decoder
from smtflow.steps.sets import read_set_source
from smtflow.text.paragraphs import Paragraphs


def sentences_to_translate(context: Context) -> Paragraphs:
    """The set's lines, split as `smtflow translate` splits them if the job has their language."""
    lines = read_set_source(context)
    if "source" in context.settings:
        return Paragraphs.split(lines, context.settings["source"])
    return Paragraphs(lines, list(range(len(lines) + 1)))


def decode_lists(context: Context, analyses: Analyses) -> NBest:
    nbest = decode_analyses(replace(load_decoder(context), with_sums=True), analyses, context.threads)
    # The decoder's vocabulary depends on which sentences it is given together. This one does not.
    return replace(nbest, candidates=nbest.candidates.compact())


def run(context: Context) -> None:
    sentences = sentences_to_translate(context).sentences
    analyses = analyse(context, sentences[slice(*context.bounds(len(sentences)))])
    save_model(decode_lists(context, analyses), context.output / "lists")
