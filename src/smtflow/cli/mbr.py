"""`smtflow mbr`."""

from pathlib import Path
from typing import Annotated, Literal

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
    rule: Literal["first", "sum", "mbr"] = "mbr",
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
    rule
        first takes the highest total (MAP). sum adds exp(scale * total) over the repeats of each string.
    table
        A phrase table in Moses's format, in which to find synonyms.
    metric
        What --reference tunes the scale for; bleu by default.
    """
    from smtflow.core.nbest_format import read_nbest
    from smtflow.decide.mbr import MbrRule
    from smtflow.decide.mbr_scale import tune_scale
    from smtflow.decide.rules import first_rows, repeat_sum_rows
    from smtflow.phrases.moses_format import read_phrase_table

    if rule != "mbr":
        used = MbrSettings(scale=settings.scale if rule == "sum" else None)
        if settings != used or evaluate != EvaluateSettings() or table or reference or metric or target:
            raise InputError("--rule first takes no option of MBR, and sum only --scale. Leave out the rest.")
        lists = read_nbest(nbest)
        rows = first_rows(lists) if rule == "first" else repeat_sum_rows(lists, settings.scale)
        write_lines(output, lists.candidates.take(rows).lines())
        return
    if reference and settings.scale is not None:
        raise InputError("--reference tunes the scale, which --scale fixes. Give only one of them.")
    if metric and not reference:
        raise InputError("--metric is what --reference tunes for. To compare candidates, use --gain.")
    if bool(table) != bool(settings.synonyms):
        raise InputError("--synonyms gives credit for the synonyms in --table. Give both or neither.")
    mbr = MbrRule.build(settings, evaluate, target, read_phrase_table(table) if table else None)
    lists = read_nbest(nbest)
    candidates = lists.candidates.lines()
    if reference:
        references = [read_sentences(path, len(lists)) for path in reference]
        mbr, _ = tune_scale(mbr, lists, candidates, references, metric or "bleu", threads)
    write_lines(output, (candidates[row] for row in mbr.choose(lists, candidates, threads).rows))
