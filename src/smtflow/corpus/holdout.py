"""Dev and test sets drawn from the training pairs.

The draw depends on the pairs, the seed and the sizes, and never on the filters' settings, so
experiments that filter differently are still scored on the same sentences.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.text import Bitext
from smtflow.corpus.filters import caseless_ids, imbalance
from smtflow.settings.prepare import PrepareSettings

# The longest and the most lopsided pairs are often not sentences or not translations, and would sway a score.
_ORDINARY_QUANTILE = 0.99


class HeldOut(NamedTuple):
    dev: np.ndarray
    """Row numbers, ascending."""
    test: np.ndarray
    barred: np.ndarray
    """For each pair, whether its source is in one of the sets."""


def _ordinary_rows(bitext: Bitext) -> np.ndarray:
    source, target = bitext.source.sentences.lengths, bitext.target.sentences.lengths
    rows = np.flatnonzero((source > 0) & (target > 0))
    for measure in (source + target, imbalance(bitext)):
        rows = rows[measure[rows] <= np.quantile(measure[rows], _ORDINARY_QUANTILE, method="higher")]
    return rows


def hold_out(bitext: Bitext, settings: PrepareSettings, *, dev: bool, test: bool, seed: int) -> HeldOut:
    """Draw distinct source sentences, each with one of its translations. Some pair must have two sides."""
    sources = caseless_ids(bitext.source)
    generator = np.random.default_rng(seed)
    rows = generator.permutation(_ordinary_rows(bitext))
    # A second shuffle, or a much repeated sentence would nearly always be drawn and lost to training.
    rows = generator.permutation(rows[np.unique(sources[rows], return_index=True)[1]])
    if len(rows) <= dev + test:
        raise InputError(
            f"the corpus has too few distinct sentences ({len(rows)}) to hold some out and still train. "
            "Add text, or name `dev` and `test` sets."
        )
    size = max(1, int(settings.held_out_share * len(rows)))
    # The sets come from opposite ends, so neither changes when the other is given or resized.
    dev_rows = np.sort(rows[::-1][: min(size, settings.dev_size) * dev])
    test_rows = np.sort(rows[: min(size, settings.test_size) * test])
    return HeldOut(dev_rows, test_rows, np.isin(sources, sources[np.concatenate((dev_rows, test_rows))]))
