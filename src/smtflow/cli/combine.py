"""`smtflow combine`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from smtflow.cli.metric_options import MetricOptions, TargetLanguage
from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.core.lines import (
    common_length,
    filled_length,
    iter_raw_lines,
    read_lines,
    read_parallel,
    write_lines,
)
from smtflow.settings.combine import CombineSettings
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.lm import LanguageModelSettings

if TYPE_CHECKING:
    from smtflow.combine.combination import Combination
    from smtflow.combine.scorers import Prepare, Scorer

_log = logging.getLogger(__name__)


def _read_as_written(paths: list[Path]) -> list[list[str]]:
    """Files that match line for line."""
    texts = [list(iter_raw_lines(path)) for path in paths]
    filled = [filled_length([line.strip() for line in text]) for text in texts]
    length = common_length(paths, [len(text) for text in texts], filled)
    return [text[:length] for text in texts]


def _language_model(
    arpa: Path | None, text: Path | None, prepare: "Prepare", threads: int | None
) -> "Scorer":
    from smtflow.combine.scorers import LanguageModelScorer
    from smtflow.lm.arpa import read_arpa
    from smtflow.lm.kneser_ney import train_lm

    if arpa:
        return LanguageModelScorer(read_arpa(arpa, threads), prepare)
    assert text is not None
    if not (lines := [line for line in read_lines(text) if line]):
        raise InputError("there are no words here. Give text of the target language.", text)
    return LanguageModelScorer(train_lm(prepare(lines), LanguageModelSettings(), threads), prepare)


def _report(combination: "Combination", paths: tuple[Path, ...]) -> None:
    for system, path in enumerate(paths):
        weight = f", vote weight {combination.vote_weights[system]:+.2f}" if combination.vote_weights else ""
        _log.info("%s: wrote %d of the lines%s", path, combination.lines_of(system), weight)
    _log.info(
        "%d of the %d lines are merged from several systems'", combination.merged, len(combination.lines)
    )


def command(
    *hypotheses: Path,
    output: Output = STANDARD_STREAM,
    reference: Annotated[tuple[Path, ...], Parameter(negative=())] = (),
    settings: Annotated[CombineSettings, FLATTEN] = CombineSettings(),
    lm: Path | None = None,
    lm_text: Path | None = None,
    source: Path | None = None,
    corpus: tuple[Path, Path] | None = None,
    target: TargetLanguage = None,
    evaluate: MetricOptions = EvaluateSettings(),
    threads: Threads = None,
) -> None:
    """Make one translation from several systems' translations of a text.

    With --reference, learn whom to trust and merge the systems' lines. Without, take for each sentence the
    line that agrees most with the others.

    Parameters
    ----------
    hypotheses
        Each system's detokenised output, with a line for each sentence.
    reference
        A translation of the first lines, to learn from. Repeat the option for several.
    lm
        A language model in ARPA format, over BLEU's tokens.
    lm_text
        Raw text of the target language, from which to train a language model.
    source
        The raw text that the systems translated, for regression scores.
    corpus
        The source and the target side of a raw parallel corpus, for regression scores.
    """
    from smtflow.combine.combination import check_outputs, combine
    from smtflow.combine.scorers import RegressionScorer
    from smtflow.metrics.bleu import Bleu

    if len(hypotheses) < 2:
        raise InputError("combining needs two or more systems. Name the output of each.")
    if lm and lm_text:
        raise InputError("--lm-text trains a language model, and --lm gives one. Use only one of them.")
    if bool(source) != bool(corpus):
        raise InputError("regression scores need --source and --corpus. Give both or neither.")
    if (lm or lm_text or source) and not reference:
        raise InputError("the weight of a language model or of regression is learnt. Give --reference.")
    texts = _read_as_written([*hypotheses, *([source] if source else [])])
    outputs = texts[: len(hypotheses)]
    references = read_parallel(reference) if reference else []
    # Blank lines that end a reference translate nothing.
    known = max(map(filled_length, references), default=0)
    references = [lines[:known] for lines in references]
    check_outputs(outputs, references)

    scorers: dict[str, Scorer] = {}
    if lm or lm_text:
        scorers["lm"] = _language_model(lm, lm_text, Bleu(evaluate, target).tokenize.text, threads)
    if corpus:
        source_side, target_side = read_parallel(corpus)
        scorers["regression"] = RegressionScorer.train(source_side, target_side, texts[-1], threads)
    combination = combine(outputs, references, scorers, settings, evaluate, target, threads)
    _report(combination, hypotheses)
    write_lines(output, combination.lines)
