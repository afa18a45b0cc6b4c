"""`smtflow train-lm`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.settings.lm import LanguageModelSettings


def command(
    text: Annotated[Path, Parameter(allow_leading_hyphen=True)] = STANDARD_STREAM,
    /,
    *,
    output: Output = STANDARD_STREAM,
    settings: Annotated[LanguageModelSettings, FLATTEN] = LanguageModelSettings(),
    threads: Threads = None,
) -> None:
    """Train an interpolated modified Kneser-Ney language model and write it as ARPA.

    Parameters
    ----------
    text
        Tokenised text, one sentence a line; - is standard input.
    """
    from smtflow.core.lines import iter_lines
    from smtflow.core.text import Text
    from smtflow.lm.arpa import write_arpa
    from smtflow.lm.kneser_ney import train_lm

    sentences = Text.from_lines(iter_lines(text))
    # Blank lines at the end of a file are no sentences.
    filled = sentences.slice(0, sentences.sentences.filled_length)
    write_arpa(train_lm(filled, settings, threads), output, threads)
