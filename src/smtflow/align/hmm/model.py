"""The HMM's parameters, kept as counts. Arrays over forms have a last entry for an unknown form."""

from dataclasses import dataclass

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.vocab import Vocab

FARTHEST_BACK, JUMPS = 7, 16
"""Jumps from -7 to +8 have their own probabilities. One more is shared evenly among all positions."""
START_CLASS, RARE_CLASS = 0, 1


@dataclass(frozen=True, eq=False)
class HmmSide:
    forms: Vocab
    stems: np.ndarray
    """int32 [levels - 1, whole words]: each word's shorter forms."""
    occurrences: np.ndarray
    """float32 [forms + 1]: in the training text."""
    linked: np.ndarray
    """float32 [forms + 1]: the expected links that the directions agree on."""
    null_ratios: np.ndarray
    """float32 [forms + 1]: p(word | null) / p(word)."""
    jump_classes: np.ndarray
    """int32 [forms + 1]: a whole word's row of `jumps`. Rare words share one."""
    jumps: np.ndarray
    """float32 [classes, JUMPS + 1]: where the next link goes, after a link to this side's word."""
    leans: np.ndarray
    """float32 [forms + 1]: the log odds that a word opens a clause rather than closes one. A word that
    opens clauses, as a preposition does, belongs with the words after it."""
    tokens: int


@dataclass(frozen=True, eq=False)
class Hmm:
    source: HmmSide
    target: HmmSide
    pairs: Ragged
    """For each target form, the source forms of the same level that it has links with."""
    counts: np.ndarray
    """float32, beside `pairs.values`: those links, discounted. Both directions read this one table."""
