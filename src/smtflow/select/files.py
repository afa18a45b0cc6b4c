"""A pool's lines as they stand, so that those selected can be written back verbatim."""

from collections.abc import Sequence
from pathlib import Path

from smtflow.core.lines import common_length, filled_length, iter_raw_lines


def read_raw_parallel(paths: Sequence[Path]) -> list[list[str]]:
    """Files that match line for line. Surplus blank lines at the end of one are dropped."""
    sides = [list(iter_raw_lines(path)) for path in paths]
    filled = [filled_length([line.strip() for line in side]) for side in sides]
    length = common_length(paths, [len(side) for side in sides], filled)
    return [side[:length] for side in sides]
