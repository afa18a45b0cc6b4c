"""`smtflow score`."""

import json as json_format
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from smtflow.cli.metric_options import MetricOptions, TargetLanguage
from smtflow.cli.options import FLATTEN, Threads
from smtflow.core.errors import InputError
from smtflow.core.lines import read_parallel
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.f1 import OfferSettings

if TYPE_CHECKING:
    from smtflow.metrics.f1 import F1Scores


def _score_table(
    path: Path, sources: list[str], references: list[list[str]], settings: OfferSettings
) -> "F1Scores":
    from smtflow.core.model_files import load_model
    from smtflow.core.text import Text
    from smtflow.decode.offers import score_table
    from smtflow.phrases.moses_format import read_phrase_table
    from smtflow.phrases.table import PhraseTable

    table = load_model(PhraseTable, path) if path.is_dir() else read_phrase_table(path)
    return score_table(table, Text.from_lines(sources), references, settings)


def command(
    hypothesis: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *references: Path,
    json: Annotated[bool, Parameter(negative=())] = False,
    target: TargetLanguage = None,
    settings: MetricOptions = EvaluateSettings(),
    table: Path | None = None,
    f1: Annotated[OfferSettings, FLATTEN] = OfferSettings(),
    threads: Threads = None,
) -> None:
    """Score translations against references: BLEU and chrF, by sacrebleu, and F1 over n-grams.

    Parameters
    ----------
    hypothesis
        Detokenised translations, one a line; - is standard input. With --table, the source text.
    references
        One or more references, each with a line for each translation.
    json
        Print one JSON object.
    table
        Score this phrase table, a Moses file or a folder of ours, by the F1 of the n-grams that it offers
        for each source line. The source and the references must be tokenised as the table is.
    """
    from smtflow.metrics.f1 import NgramF1
    from smtflow.metrics.score import score

    if not references:
        raise InputError("there is no reference. Name one or more after the translations.")
    if table and (target or settings != EvaluateSettings()):
        raise InputError("--table compares tokens as they stand. Drop the options of BLEU and chrF.")
    if not table and f1.table_limit != OfferSettings().table_limit:
        raise InputError("--table-limit is for scoring a phrase table. Give --table, or drop it.")
    lines, *reference_lines = read_parallel([hypothesis, *references])
    if table:
        values, shown = {}, []
        found = _score_table(table, lines, reference_lines, f1)
    else:
        scores = score(lines, reference_lines, settings, target)
        found = NgramF1(f1, settings, target)(lines, reference_lines, threads)
        values = asdict(scores)
        shown = [
            f"BLEU {scores.bleu:.2f}  {scores.bleu_signature}",
            f"chrF {scores.chrf:.2f}  {scores.chrf_signature}",
            f"length ratio {scores.length_ratio:.3f}",
        ]
    values |= {
        "f1": found.f1,
        "f1_precision": found.precision,
        "f1_recall": found.recall,
        "f1_order": f1.order,
    }
    shown.append(
        f"F1 {found.f1:.2f}  precision {found.precision:.2f}, recall {found.recall:.2f}, order {f1.order}"
    )
    print(json_format.dumps(values) if json else "\n".join(shown))
