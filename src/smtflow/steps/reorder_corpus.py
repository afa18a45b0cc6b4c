"""The training text and its links with the source in the target's order, and what puts new text so."""

import logging
from dataclasses import asdict, replace

import numpy as np

from smtflow.align.files import write_links
from smtflow.align.training import align_words
from smtflow.analyse.analyser import Analyser
from smtflow.analyse.analyses import Analyses
from smtflow.core.annotated import Annotated
from smtflow.core.lines import write_lines
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext, Text
from smtflow.experiment.store import write_json
from smtflow.factors.lookup import factor_of
from smtflow.reorder.crossings import measure_order
from smtflow.reorder.learnt import train_reorderer
from smtflow.reorder.order import permute_links
from smtflow.reorder.rules import read_rules
from smtflow.settings.align import AlignSettings, SymmetrizeSettings
from smtflow.settings.factors import WORD
from smtflow.settings.order import OrderSettings
from smtflow.steps.context import Context

# With more agreement than this, the decoder's own reordering does as well.
_HIGHEST_TAU = 0.8
_LEAST_PAIRS = 1000
_MEASURED_PAIRS = 100_000
_log = logging.getLogger(__name__)


def _analyser(context: Context, source: Annotated, links: Links, tau: float) -> Analyser | None:
    if text := context.job.inputs.get("reorder.rules"):
        rules = read_rules(text.entry["rules"])
        save_model(rules, context.output / "rules")
        return Analyser(order_rules=rules)
    settings = OrderSettings(**context.settings["reorder"])
    is_called_for = tau <= _HIGHEST_TAU and len(links) >= _LEAST_PAIRS
    if settings.method == "none" or (settings.method == "auto" and not is_called_for):
        return None
    model = train_reorderer(source, links, settings, context.threads)
    save_model(model, context.output / "model")
    return Analyser(learnt_order=model)


def _aligned_again(context: Context, source: Annotated, target: Text) -> Links:
    """Links that run side by side are easier to find, and give more phrases than the old ones moved."""
    if factor := context.settings["aligned_factor"]:
        target = load_model(Bitext, context.parent("annotation") / "train").target
    bitext = Bitext(factor_of(source, factor or WORD).compact(), target)
    alignment = align_words(bitext, AlignSettings(**context.settings["align"]), context.threads)
    return alignment.links(SymmetrizeSettings(**context.settings["symmetrize"]), context.threads)


def run(context: Context) -> None:
    train = load_model(Bitext, context.parent("corpus") / "train")
    links, source = load_model(Links, context.parent("links") / "links"), Annotated(train.source)
    if is_annotated := "annotation" in context.job.parents:
        source = load_model(Annotated, context.parent("annotation") / "source")
    sample = np.arange(0, len(links), -(-len(links) // _MEASURED_PAIRS))
    before = measure_order(links.take(sample))
    summary = {"method": "none", "before": asdict(before), "after": None}
    if analyser := _analyser(context, source, links, before.kendall_tau):
        analyses = analyser.best_only().reordered(
            replace(Analyses.of(source.words), inputs=source), None, context.threads
        )
        source, after = (
            analyses.inputs,
            measure_order(permute_links(links, analyses.origin_rows).take(sample)),
        )
        summary |= {"method": "rules" if analyser.order_rules else "learnt", "after": asdict(after)}
        _log.info("Kendall's tau was %.2f, and is now %.2f", before.kendall_tau, after.kendall_tau)
        links = _aligned_again(context, source, train.target)
        write_lines(context.output / "train.source.tok", source.words.lines())
        write_links(context.output / "links.txt", links)
    save_model(Bitext(source.words, train.target), context.output / "train", share=True)
    save_model(links, context.output / "links", share=True)
    if is_annotated:
        save_model(source, context.output / "source", share=True)
    write_json(context.output / "order.json", summary)
