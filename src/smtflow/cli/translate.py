"""`smtflow translate`."""

import sys
from itertools import islice
from pathlib import Path

from smtflow.cli.options import STANDARD_STREAM, Input, Output, Threads


def command(
    system: Path,
    /,
    *,
    input_path: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    threads: Threads = None,
) -> None:
    """Translate raw text with a trained system, line for line.

    Parameters
    ----------
    system
        The system's folder, such as results/main/system.
    """
    from smtflow.core.lines import iter_lines, open_output, put_lines
    from smtflow.decode.decoder import BATCH_SENTENCES
    from smtflow.system import System

    translator = System.load(system)
    lines = iter_lines(input_path)
    batch_size = 1 if input_path == STANDARD_STREAM and sys.stdin.isatty() else BATCH_SENTENCES
    with open_output(output) as stream:
        while batch := list(islice(lines, batch_size)):
            put_lines(stream, translator.translate(batch, threads))
            stream.flush()
