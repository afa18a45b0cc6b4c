"""A regression model with all that its uses need, and the choice of those things on a dev set."""

import logging
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from smtflow.core.nbest import NBest, Weights
from smtflow.decode.decoder import Decoder
from smtflow.decode.models import Models
from smtflow.decode.protection import Protection
from smtflow.lm.model import NgramModel
from smtflow.metrics.references import check_references
from smtflow.regress.graph_search import decode_graphs, initial_weights
from smtflow.regress.model import RegressionModel
from smtflow.regress.prediction import Predictions, predict
from smtflow.regress.reference_set import ReferenceSet
from smtflow.regress.table import phrase_table
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.regress import GraphSettings, Solver, Way
from smtflow.settings.tune import TuneSettings
from smtflow.tune.decoder import tune_decoder
from smtflow.tune.tuning import tune

STRENGTHS: dict[Solver, tuple[float, ...]] = {"ridge": (1, 3, 10, 30), "stagewise": (0.4, 0.8, 1.2)}

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class RegressionTranslator:
    model: RegressionModel
    language_model: NgramModel
    graph_search: GraphSettings = field(default_factory=GraphSettings)
    table_search: DecodeSettings = field(default_factory=DecodeSettings)
    """Its `nbest` holds for the graph too."""
    protection: Protection = field(default_factory=Protection)
    threshold: float = 0.25
    graph_weights: Weights | None = None
    table_weights: Weights | None = None

    def table_decoder(self, predictions: Predictions) -> Decoder:
        models = Models(phrase_table(predictions), self.language_model, protection=self.protection)
        return models.decoder(self.table_weights, self.table_search)

    def decode(self, predictions: Predictions, way: Way, threads: int | None = None) -> NBest:
        if way == "table":
            return self.table_decoder(predictions).decode(predictions.sources, threads)
        search, nbest = self.graph_search, self.table_search.nbest
        return decode_graphs(predictions, self.language_model, self.graph_weights, search, nbest, threads)


class Trial(NamedTuple):
    strength: float
    threshold: float
    f1: float


def choose_strength(
    model: RegressionModel, dev: ReferenceSet, threads: int | None = None
) -> tuple[Predictions, list[Trial]]:
    """The predictions of the strength with the best F1, and each trial. A strength that is set is kept."""
    settings, instances = model.settings, model.select(dev.sources, threads)
    trials: list[Trial] = []
    for strength in [settings.strength] if settings.strength else STRENGTHS[settings.solver]:
        predictions = predict(model.with_solver(settings.solver, strength), dev.sources, threads, instances)
        threshold, scores = predictions.best_threshold(dev.tokenised_references)
        _log.info(
            "%s, strength %g: dev F1 %.2f at threshold %g", settings.solver, strength, scores.f1, threshold
        )
        if all(scores.f1 > trial.f1 for trial in trials):
            best = predictions
        trials.append(Trial(strength, threshold, scores.f1))
    return best, trials


def tune_translator(
    translator: RegressionTranslator,
    dev: ReferenceSet,
    settings: TuneSettings = TuneSettings(),
    evaluate: EvaluateSettings = EvaluateSettings(),
    threads: int | None = None,
) -> tuple[RegressionTranslator, list[Trial]]:
    """Choose the strength and the threshold by F1, then tune the weights of both ways of decoding."""
    for references in (dev.tokenised_references, dev.references):
        check_references(references, len(dev.sources))
    predictions, trials = choose_strength(translator.model, dev, threads)
    graph = tune(
        lambda weights: replace(translator, graph_weights=weights).decode(predictions, "graph", threads),
        translator.graph_weights or initial_weights(translator.model.settings.order),
        dev.references,
        dev.render,
        settings,
        evaluate,
        threads,
    )
    decoder = translator.table_decoder(predictions)
    table = tune_decoder(decoder, dev.sources, dev.references, dev.render, settings, evaluate, threads)
    tuned = replace(
        translator,
        model=predictions.model,
        threshold=max(trials, key=lambda trial: trial.f1).threshold,
        graph_weights=graph.weights,
        table_weights=table.weights,
    )
    return tuned, trials
