"""`smtflow tune`."""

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
from smtflow.settings.tune import FitSettings


def command(
    *nbest: NBestFile,
    reference: ReferenceFiles,
    output: Output = STANDARD_STREAM,
    settings: Annotated[FitSettings, FLATTEN] = FitSettings(),
    target: TargetLanguage = None,
    evaluate: MetricOptions = EvaluateSettings(),
    threads: Threads = None,
) -> None:
    """Fit feature weights to the merged n-best lists of a dev set, and write them as moses.ini has them."""
    from smtflow.core.nbest_format import read_nbest
    from smtflow.tune.tuning import fit_weights

    if not nbest:
        raise InputError("there are no n-best lists. Name one or more files before --reference.")
    if settings.metric == "chrf" and evaluate.tokenizer:
        raise InputError("chrF has no tokeniser. Leave out --tokenizer, or tune for BLEU.")
    lists = [read_nbest(path) for path in nbest]
    references = [read_sentences(path, len(lists[0])) for path in reference]
    evaluate = evaluate.model_copy(update={"tokenizer": evaluate.tokenizer_for(target)})
    weights = fit_weights(lists, references, settings=settings, evaluate=evaluate, threads=threads)
    write_lines(
        output, (f"{name}= {' '.join(f'{w:.7g}' for w in values)}" for name, values in weights.items())
    )
