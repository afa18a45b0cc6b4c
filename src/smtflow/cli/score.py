"""`smtflow score`."""

import json as json_format
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.cli.metric_options import MetricOptions, TargetLanguage
from smtflow.cli.options import Threads
from smtflow.core.errors import InputError
from smtflow.core.lines import read_parallel
from smtflow.settings.evaluate import EvaluateSettings


def command(
    hypothesis: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *references: Path,
    json: Annotated[bool, Parameter(negative=())] = False,
    target: TargetLanguage = None,
    settings: MetricOptions = EvaluateSettings(),
    threads: Threads = None,
) -> None:
    """Score translations against references: BLEU and chrF, by sacrebleu, on one thread.

    Parameters
    ----------
    hypothesis
        Detokenised translations, one a line; - is standard input.
    references
        One or more references, each with a line for each translation.
    json
        Print one JSON object.
    """
    from smtflow.metrics.score import score

    if not references:
        raise InputError("there is no reference. Name one or more after the translations.")
    hypotheses, *reference_lines = read_parallel([hypothesis, *references])
    scores = score(hypotheses, reference_lines, settings, target)
    if json:
        print(json_format.dumps(asdict(scores)))
    else:
        print(f"BLEU {scores.bleu:.2f}  {scores.bleu_signature}")
        print(f"chrF {scores.chrf:.2f}  {scores.chrf_signature}")
        print(f"length ratio {scores.length_ratio:.3f}")
