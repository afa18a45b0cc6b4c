"""`smtflow detokenize`."""

from pathlib import Path

from smtflow.cli.options import STANDARD_STREAM, Input, Output, Threads


def command(
    system: Path,
    /,
    *,
    input_path: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    source: Path | None = None,
    threads: Threads = None,
) -> None:
    """Restore case and spacing in the output of a system's exported Moses model, line for line.

    Parameters
    ----------
    system
        The system's folder, such as results/main/system.
    source
        The raw text that was translated. Without it, each line is cased as a sentence.
    """
    from smtflow.core.lines import read_lines, read_parallel, write_lines
    from smtflow.export.moses_text import from_moses
    from smtflow.system import System

    loaded = System.load(system)
    lines, sources = read_parallel([input_path, source]) if source else (read_lines(input_path), None)
    write_lines(output, from_moses(loaded, lines, sources))
