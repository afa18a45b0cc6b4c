"""`smtflow mbr`."""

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
from smtflow.settings.evaluate import EvaluateSettings, MetricName
from smtflow.settings.mbr import MbrSettings


def command(
    nbest: NBestFile = STANDARD_STREAM,
    /,
    *,
    output: Output = STANDARD_STREAM,
    settings: Annotated[MbrSettings, FLATTEN] = MbrSettings(),
    table: Path | None = None,
    reference: ReferenceFiles = (),
    metric: MetricName | None = None,
    target: TargetLanguage = None,
    evaluate: MetricOptions = EvaluateSettings(),
    threads: Threads = None,
) -> None:
    """Write the candidate of each n-best list that has the highest expected gain against the others.

    Tune the scale on dev lists with --reference, then pass it as --scale for other lists. With neither,
    the scale is set from the spread of the scores.

    Parameters
    ----------
    table
        A phrase table in Moses's format, in which to find synonyms.
    metric
        What --reference tunes the scale for; bleu by default.
    """
    from smtflow.core.nbest_format import read_nbest
    from smtflow.decide.mbr import MbrRule
    from smtflow.decide.mbr_scale import tune_scale
    from smtflow.phrases.moses_format import read_phrase_table

    if reference and settings.scale is not None:
        raise InputError("--reference tunes the scale, which --scale fixes. Give only one of them.")
    if metric and not reference:
        raise InputError("--metric is what --reference tunes for. To compare candidates, use --gain.")
    if bool(table) != bool(settings.synonyms):
        raise InputError("--synonyms gives credit for the synonyms in --table. Give both or neither.")
    rule = MbrRule.build(settings, evaluate, target, read_phrase_table(table) if table else None)
    lists = read_nbest(nbest)
    candidates = lists.candidates.lines()
    if reference:
        references = [read_sentences(path, len(lists)) for path in reference]
        rule, _ = tune_scale(rule, lists, candidates, references, metric or "bleu", threads)
    write_lines(output, (candidates[row] for row in rule.choose(lists, candidates, threads).rows))
