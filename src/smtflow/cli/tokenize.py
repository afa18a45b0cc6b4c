"""`smtflow tokenize`."""

from itertools import islice
from pathlib import Path
from typing import Literal

from smtflow.cli.options import STANDARD_STREAM, Input, Output, Threads


def command(
    system: Path,
    /,
    *,
    input_path: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    side: Literal["source", "target"] = "source",
    threads: Threads = None,
) -> None:
    """Tokenise, truecase and escape raw text for a system's exported Moses model, line for line.

    Parameters
    ----------
    system
        The system's folder, such as results/main/system.
    side
        The text's language: target is for references.
    """
    from smtflow.core.lines import iter_lines, open_output, put_lines
    from smtflow.export.moses_text import BATCH_LINES, to_moses
    from smtflow.system import System

    loaded, lines = System.load(system), iter_lines(input_path)
    with open_output(output) as stream:
        while batch := list(islice(lines, BATCH_LINES)):
            put_lines(stream, to_moses(loaded, batch, side))
