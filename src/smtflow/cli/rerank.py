"""`smtflow rerank`."""

from pathlib import Path
from typing import Annotated

from smtflow.cli.metric_options import (
    MetricOptions,
    NBestFile,
    ReferenceFiles,
    TargetLanguage,
    read_sentences,
)
from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.core.lines import write_lines
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.rerank import RerankSettings


def command(
    nbest: NBestFile = STANDARD_STREAM,
    /,
    *,
    reference: ReferenceFiles = (),
    model: Path | None = None,
    source: Path | None = None,
    lexicon: Path | None = None,
    output: Output = STANDARD_STREAM,
    nbest_file: Path | None = None,
    settings: Annotated[RerankSettings, FLATTEN] = RerankSettings(),
    target: TargetLanguage = None,
    evaluate: MetricOptions = EvaluateSettings(),
    threads: Threads = None,
) -> None:
    """Rerank n-best lists and write the best candidate of each.

    With --reference, train a reranker; the lists are then reranked out of fold. Without, apply --model.

    Parameters
    ----------
    model
        The reranker's folder: written when training, read otherwise.
    source
        The tokenised text that was translated, for length ratios and Model 1.
    lexicon
        A lexicon's folder, for Model 1 in both directions.
    nbest_file
        Also write the reranked lists here, with their new features and totals.
    """
    from smtflow.align.lexicon import Lexicon
    from smtflow.core.model_files import load_model, save_model
    from smtflow.core.nbest_format import nbest_lines, read_nbest
    from smtflow.core.text import Text
    from smtflow.metrics.bleu import Bleu
    from smtflow.rerank.features.registry import add_features
    from smtflow.rerank.models import RerankModels
    from smtflow.rerank.reranker import Reranker, train_reranker

    if lexicon and not source:
        raise InputError("--lexicon scores candidates against their source. Give --source too.")
    reranker = None
    if not reference:
        if model is None:
            raise InputError("there is nothing to rerank by. Give --reference to train, or --model to apply.")
        if (settings, evaluate, target) != (RerankSettings(), EvaluateSettings(), None):
            raise InputError("a trained model keeps its own settings. Drop them, or train with --reference.")
        reranker = load_model(Reranker, model)
        settings = reranker.settings

    lists = read_nbest(nbest)
    references = [read_sentences(path, len(lists)) for path in reference]
    sources = Text.from_lines(read_sentences(source, len(lists))) if source else None
    models = RerankModels(load_model(Lexicon, lexicon) if lexicon else None)
    lists = add_features(lists, sources, models, settings, threads)
    if reranker:
        lists = reranker.apply(lists)
    else:
        metric = Bleu(evaluate, target)
        reranker, lists = train_reranker(
            lists, lists.candidates.lines(), references, settings, metric, threads
        )
        if model:
            save_model(reranker, model)
    if nbest_file:
        write_lines(nbest_file, nbest_lines(lists))
    write_lines(output, lists.first())
