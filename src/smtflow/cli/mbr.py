"""`smtflow mbr`."""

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
from smtflow.settings.mbr import MbrSettings


def command(
    nbest: NBestFile = STANDARD_STREAM,
    /,
    *,
    output: Output = STANDARD_STREAM,
    settings: Annotated[MbrSettings, FLATTEN] = MbrSettings(),
    reference: ReferenceFiles = (),
    target: TargetLanguage = None,
    evaluate: MetricOptions = EvaluateSettings(),
    threads: Threads = None,
) -> None:
    """Write the candidate of each n-best list that has the highest expected BLEU against the others.

    Tune the scale on dev lists with --reference, then pass it as --scale for other lists. With neither,
    the scale is set from the spread of the scores.
    """
    from smtflow.core.nbest_format import read_nbest
    from smtflow.decide.mbr import select_mbr, tune_scale, typical_scale
    from smtflow.metrics.bleu import Bleu

    if reference and settings.scale is not None:
        raise InputError("--reference tunes the scale, which --scale fixes. Give only one of them.")
    lists, metric = read_nbest(nbest), Bleu(evaluate, target)
    candidates = lists.candidates.lines()
    if reference:
        references = [read_sentences(path, len(lists)) for path in reference]
        scale = tune_scale(lists, candidates, references, metric, threads).scale
    else:
        scale = typical_scale(lists) if settings.scale is None else settings.scale
    write_lines(output, (candidates[row] for row in select_mbr(lists, candidates, scale, metric, threads)))
