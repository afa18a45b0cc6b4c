"""The counts of the phrase pairs whose source starts with one of a share of the words."""

from collections.abc import Iterator

from smtflow.core.links import Links
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.phrases.count_files import save_counts
from smtflow.phrases.counts import Pairs, count_phrases
from smtflow.settings.phrases import PhraseSettings
from smtflow.steps.context import Context


def own_counts(context: Context) -> Iterator[Pairs]:
    bitext = load_model(Bitext, context.parent("corpus") / "train")
    links = load_model(Links, context.parent("links") / "links")
    settings = PhraseSettings(**context.settings["phrases"])
    return count_phrases(bitext, links, settings, *context.shard, context.threads)


def run(context: Context) -> None:
    save_counts(own_counts(context), *context.shard, context.output / "counts")
