"""Tuning our own decoder."""

from dataclasses import replace
from math import ceil

from smtflow.analyse.analyses import Analyses
from smtflow.core.text import Text
from smtflow.decode.cascade import decode_analyses
from smtflow.decode.decoder import Decoder
from smtflow.metrics.references import References
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.tune import TuneSettings
from smtflow.tune.tuning import Render, TuningResult, as_they_stand, tune


def tune_decoder(
    decoder: Decoder,
    sources: Text | Analyses,
    references: References,
    render: Render = as_they_stand,
    settings: TuneSettings = TuneSettings(),
    evaluate: EvaluateSettings = EvaluateSettings(),
    threads: int | None = None,
) -> TuningResult:
    """Start from the decoder's weights. Search is most of the cost, so it is narrowed."""
    analyses = sources if isinstance(sources, Analyses) else Analyses.of(sources)
    limits = {key: ceil(settings.search_share * getattr(decoder.settings, key)) for key in ("pops", "beam")}
    limits["nbest"] = min(settings.max_list, decoder.settings.nbest)
    narrow = replace(decoder, settings=decoder.settings.model_copy(update=limits))
    return tune(
        lambda weights: decode_analyses(replace(narrow, weights=weights), analyses, threads),
        decoder.weights | analyses.initial_weights,
        references,
        render,
        settings,
        evaluate,
        threads,
    )
