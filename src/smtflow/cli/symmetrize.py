"""`smtflow symmetrize`."""

from pathlib import Path
from typing import Annotated

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.settings.align import SymmetrizeSettings


def command(
    forward: Path,
    reverse: Path,
    /,
    *,
    output: Output = STANDARD_STREAM,
    settings: Annotated[SymmetrizeSettings, FLATTEN] = SymmetrizeSettings(),
    threads: Threads = None,
) -> None:
    """Merge the word links of two directions.

    Parameters
    ----------
    forward
        Links as `i-j`, source position first, one sentence pair a line.
    reverse
        The other direction's links, also source position first.
    """
    from smtflow.align.files import read_directions, write_links
    from smtflow.align.symmetrize import symmetrize

    write_links(output, symmetrize(*read_directions(forward, reverse), settings, threads))
