"""`smtflow symmetrize`."""

from pathlib import Path
from typing import Annotated

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.align import SymmetrizeSettings


def command(
    forward: Path,
    reverse: Path | None = None,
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
        Links as `i-j`, source position first, one sentence pair a line. For posterior decoding, the one
        file of `i-j:p` links that `align-words --probabilities` wrote.
    reverse
        The other direction's links, also source position first.
    """
    from smtflow.align.files import read_directions, read_scored_links, write_links
    from smtflow.align.symmetrize import symmetrize

    if reverse is not None:
        links = symmetrize(*read_directions(forward, reverse), settings, threads)
    elif settings.method in (None, "posterior"):
        links = read_scored_links(forward).above(settings.threshold)
    else:
        raise InputError(f"{settings.method} merges two directions. Give the reverse links too.")
    write_links(output, links)
