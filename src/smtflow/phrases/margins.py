"""The second pass of extraction: the totals of each target phrase, whose pairs lie in many batches.

Runs of batches are dealt into groups by the target's fingerprint. Each group is summed apart, and the sums
go back by the way that the pairs came. A group keeps the table's order, so no sum depends on the sizes.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import offsets_of
from smtflow.core.scratch import Kept, Scratch, fetch
from smtflow.phrases.fingerprints import SPARE, group_rows, number_rows
from smtflow.phrases.smoothing import Smoother


class _Run(NamedTuple):
    batch_sizes: list[int]
    tallies: Kept
    """Group by group."""
    origins: Kept
    """Where each of those stood in the run."""
    group_offsets: np.ndarray


def _deal(scratch: Scratch, groups: int, batches: Sequence[Kept]) -> _Run:
    tallies = np.concatenate([fetch(batch) for batch in batches])
    dealt = group_rows(tallies[:, 1] % groups, groups)
    return _Run(
        [batch.shape[0] for batch in batches],
        scratch.keep(tallies.take(dealt.values, axis=0)),
        scratch.keep(dealt.values),
        dealt.offsets,
    )


def _sum(scratch: Scratch, smoother: Smoother, runs: list[_Run], group: int) -> tuple[Kept, np.ndarray]:
    """The margins of the group's pairs, and where those of each run begin."""
    pieces = [fetch(run.tallies, *run.group_offsets[group : group + 2]) for run in runs]
    tallies = np.concatenate(pieces)
    margins = smoother.margins(number_rows(tallies)[0], tallies[:, SPARE])
    return scratch.keep(margins), offsets_of(list(map(len, pieces)))


def _return(scratch: Scratch, sums: list[tuple[Kept, np.ndarray]], runs: list[_Run], run: int) -> list[Kept]:
    dealt = np.concatenate([fetch(margins, *offsets[run : run + 2]) for margins, offsets in sums])
    margins = np.empty_like(dealt)
    margins[fetch(runs[run].origins)] = dealt
    return [scratch.keep(margins[start:end]) for start, end in pairwise(offsets_of(runs[run].batch_sizes))]


def target_margins(
    tallies: Sequence[Kept], smoother: Smoother, scratch: Scratch, size: int, threads: int | None
) -> list[Kept]:
    """For each batch's tallies, the margins of its pairs' targets. A thread takes `size` pairs at a time."""

    def each(function: Callable[[Any], Any], work: Sequence, activity: str) -> list:
        return list(with_progress(map_threads(function, work, threads), len(work), activity))

    offsets = offsets_of([batch.shape[0] for batch in tallies])
    cuts = np.unique(offsets[:-1] // size, return_index=True)[1].tolist()
    batches = [tallies[start:end] for start, end in pairwise([*cuts, len(tallies)])]
    groups = int(offsets[-1]) // size + 1
    runs = each(partial(_deal, scratch, groups), batches, "sorting target phrases")
    sums = each(partial(_sum, scratch, smoother, runs), range(groups), "counting target phrases")
    returned = each(partial(_return, scratch, sums, runs), range(len(runs)), "gathering their counts")
    return [margins for run in returned for margins in run]
