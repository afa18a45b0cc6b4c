"""`smtflow tokenize`."""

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
    from smtflow.core.lines import open_output, put_lines
    from smtflow.core.streaming import iter_batches
    from smtflow.export.moses_text import BATCH_LINES, to_moses
    from smtflow.system import System

    loaded = System.load(system)
    with open_output(output) as stream:
        for batch in iter_batches(input_path, BATCH_LINES):
            put_lines(stream, to_moses(loaded, batch, side))
            stream.flush()
