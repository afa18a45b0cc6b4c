"""`smtflow export`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.settings.export import LexiconSettings

_log = logging.getLogger(__name__)

command = App(name="export", help="Export a lexicon, the corpus as TMX, or a Moses model.")


@command.command
def lexicon(
    system: Path,
    /,
    *,
    output: Output = STANDARD_STREAM,
    settings: Annotated[LexiconSettings, FLATTEN] = LexiconSettings(),
    threads: Threads = None,
) -> None:
    """Write a bilingual lexicon as TSV, with probabilities both ways and counts.

    Parameters
    ----------
    system
        The system's folder, such as results/main/system.
    """
    from smtflow.export.lexicon import export_lexicon
    from smtflow.system import System

    _log.info("wrote %d word pairs", export_lexicon(System.load(system), output, settings))


@command.command
def tmx(experiment: Path, /, *, output: Output = STANDARD_STREAM, threads: Threads = None) -> None:
    """Write an experiment's aligned training corpus as TMX.

    Parameters
    ----------
    experiment
        The experiment's folder, such as results/main.
    """
    from smtflow.export.tmx import export_tmx

    counts = export_tmx(experiment, output)
    _log.info("wrote %d pairs", counts.written)
    if counts.left_out:
        _log.warning("left out %d pairs with control characters that XML cannot hold", counts.left_out)


@command.command
def moses(
    system: Path, /, *, output: Annotated[Path, Parameter(name=["--output", "-o"])], threads: Threads = None
) -> None:
    """Write a system's decoder as a Moses model.

    Parameters
    ----------
    system
        The system's folder, such as results/main/system.
    output
        The folder for moses.ini, the tables and the language models.
    """
    from smtflow.export.moses import export_moses
    from smtflow.system import System

    _log.info(
        "wrote %s: the decoder, without reranking or MBR. Prepare its input with `smtflow tokenize`, "
        "and restore its output with `smtflow detokenize`.",
        export_moses(System.load(system), output, threads),
    )
