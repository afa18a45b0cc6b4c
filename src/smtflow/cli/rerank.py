"""`smtflow rerank`."""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from smtflow.cli.metric_options import (
    MetricOptions,
    NBestFile,
    ReferenceFiles,
    TargetLanguage,
    read_sentences,
)
from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Plugins, Threads
from smtflow.core.errors import InputError
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.plugins import Plugin
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.rerank import TRAINED_FEATURES, RerankSettings

if TYPE_CHECKING:
    from smtflow.rerank.accuracy import Accuracy
    from smtflow.rerank.models import RerankModels

_log = logging.getLogger(__name__)


def _models(
    lexicon: Path | None, text: Path | None, joint: Path | None, settings: RerankSettings, threads: int | None
) -> "RerankModels":
    from dataclasses import replace

    from smtflow.align.lexicon import Lexicon
    from smtflow.core.model_files import load_model
    from smtflow.core.text import Text
    from smtflow.rerank.model_training import train_rerank_models
    from smtflow.rerank.models import RerankModels

    models = RerankModels()
    if text:
        if set(TRAINED_FEATURES).isdisjoint(settings.features):
            raise InputError(
                f"no feature reads --target-text. Drop it, or add {' or '.join(TRAINED_FEATURES)}."
            )
        words = Text.from_lines(read_lines(text))
        if len(words.vocab) == 0:
            raise InputError("there are no words here. Give tokenised text of the target language.", text)
        models = train_rerank_models(words, settings.features, threads)
    if joint:
        stored = load_model(RerankModels, joint)
        models = replace(models, lexicon=stored.lexicon, neural=stored.neural, aligner=stored.aligner)
    return replace(models, lexicon=load_model(Lexicon, lexicon)) if lexicon else models


def _with_regression(models: "RerankModels", folder: Path, settings: RerankSettings) -> "RerankModels":
    from dataclasses import replace

    from smtflow.core.model_files import load_model
    from smtflow.regress.translator import RegressionTranslator

    if "regression" not in settings.features:
        raise InputError("no feature reads --regression. Drop it, or add regression to --features.")
    return replace(models, regression=load_model(RegressionTranslator, folder).model)


def _with_grammar(models: "RerankModels", folder: Path, settings: RerankSettings) -> "RerankModels":
    from dataclasses import replace

    from smtflow.core.model_files import load_model
    from smtflow.rerank.grammar.model import GrammarModel

    if "grammar" not in settings.features:
        raise InputError("no feature reads --grammar. Drop it, or add grammar to --features.")
    if models.aligner is None:
        raise InputError("--grammar needs each candidate's word links. Give --source and --joint-models too.")
    return replace(models, grammar=load_model(GrammarModel, folder))


def _report(table: "dict[str, Accuracy]", path: Path | None) -> None:
    _log.info("%-8s  exact match  five-best  word accuracy", "")
    for name, row in table.items():
        _log.info("%-8s  %11.2f  %9.2f  %13.2f", name, *row)
    if path:
        write_lines(path, [json.dumps({name: row._asdict() for name, row in table.items()})])


def command(
    nbest: NBestFile = STANDARD_STREAM,
    /,
    *,
    reference: ReferenceFiles = (),
    gold: str | None = None,
    model: Path | None = None,
    test: Annotated[bool, Parameter(negative=())] = False,
    source: Path | None = None,
    lexicon: Path | None = None,
    target_text: Path | None = None,
    joint_models: Path | None = None,
    regression: Path | None = None,
    grammar: Path | None = None,
    output: Output = STANDARD_STREAM,
    nbest_file: Path | None = None,
    report: Path | None = None,
    plugin: Plugins = (),
    settings: Annotated[RerankSettings, FLATTEN] = RerankSettings(),
    metric: Literal["bleu", "chrf", "exact"] | None = None,
    target: TargetLanguage = None,
    evaluate: MetricOptions = EvaluateSettings(),
    threads: Threads = None,
) -> None:
    """Rerank lists of translations, parses or any other candidates, and write the best of each.

    With --reference or --gold, train a reranker; the lists are then reranked out of fold, and their
    accuracy is reported. Without, apply --model.

    Parameters
    ----------
    gold
        The feature that is 1 for each right candidate. The model never sees it.
    model
        The reranker's folder: written when training, read otherwise.
    test
        Do not train: apply --model, and report its accuracy by --reference or --gold.
    source
        The tokenised text that was translated, for length ratios and Model 1.
    lexicon
        A lexicon's folder, for Model 1 in both directions.
    target_text
        Tokenised text of the target language, from which the features' language models are trained.
    joint_models
        The folder that `smtflow train-neural` wrote, for the neural features, Model 1 and word links.
    regression
        The folder that `smtflow regress --train` wrote, for the regression feature.
    grammar
        An experiment's `train_grammar/model`, for the grammar feature. It needs --joint-models.
    nbest_file
        Also write the reranked lists here, with their new features and totals.
    report
        Also write the accuracies here, as JSON.
    metric
        What to train for, by --reference: bleu (the default), chrf, or exact match.
    """
    from smtflow.core.model_files import load_model, save_model
    from smtflow.core.nbest_format import nbest_lines, read_sparse_nbest
    from smtflow.core.text import Text
    from smtflow.metrics.metric import metric_for
    from smtflow.rerank.accuracy import Answers
    from smtflow.rerank.features.registry import add_features
    from smtflow.rerank.gold import GoldRate, gold_statistics, take_marks
    from smtflow.rerank.reranker import Reranker, fit_reranker

    has_metric = (evaluate, target) != (EvaluateSettings(), None)
    if (lexicon or joint_models or regression) and not source:
        option = "--lexicon" if lexicon else "--joint-models" if joint_models else "--regression"
        raise InputError(f"{option} scores candidates against their source. Give --source too.")
    if gold and (reference or metric):
        raise InputError("--gold says by itself which candidates are right. Drop --reference and --metric.")
    if has_metric and (gold or metric == "exact"):
        raise InputError("exact match compares words as they stand. Drop the options of BLEU and chrF.")
    if (test or report) and not (reference or gold):
        raise InputError("there is nothing to measure against. Give --reference or --gold.")
    reranker = None
    if test or not (reference or gold):
        if model is None:
            raise InputError(
                "there is nothing to rerank by. Give --reference or --gold to train, or --model to apply."
            )
        if settings != RerankSettings() or metric or has_metric:
            raise InputError("a trained model keeps its own settings. Drop them, or train with --reference.")
        for name in plugin:
            Plugin.named(name)
        reranker = load_model(Reranker, model)
        settings = reranker.settings
    elif plugin:
        raise InputError("--plugin is for a trained model. To train with your code, name it in --features.")

    dense = [*(reranker.layout if reranker else ()), *([gold] if gold else ())]
    lists = read_sparse_nbest(nbest, dense, only=bool(reranker and reranker.sparse))
    lines, answers = lists.candidates.lines(), None
    references = [read_sentences(path, len(lists)) for path in reference]
    if gold:
        lists, marks = take_marks(lists, gold)
        answers = Answers.from_marks(lines, lists.offsets, marks)
    elif references:
        answers = Answers.from_references(lines, lists.offsets, references)

    sources = Text.from_lines(read_sentences(source, len(lists))) if source else None
    models = _models(lexicon, target_text, joint_models, settings, threads)
    if regression:
        models = _with_regression(models, regression, settings)
    if grammar:
        models = _with_grammar(models, grammar, settings)
    if reranker:
        rescored = reranker.rescore(reranker.add_features(lists, sources, models, threads))
    else:
        assert answers is not None
        goal = GoldRate() if gold or metric == "exact" else metric_for(metric or "bleu", evaluate, target)
        statistics = (
            gold_statistics(answers.is_gold)
            if gold
            else goal.statistics(lines, lists.offsets, references, threads)
        )
        featured = add_features(lists, sources, models, settings, threads)
        reranker, rescored = fit_reranker(featured, statistics, goal, settings, threads)
        if model:
            save_model(reranker, model)
    if answers:
        _report(answers.table(lists.scores, rescored.scores), report)
    lists = rescored.rescored(rescored.scores)
    if nbest_file:
        write_lines(nbest_file, nbest_lines(lists))
    write_lines(output, lists.first())
