"""Why a pair is left out of training. Each function looks at a tokenised `Bitext` and returns an array."""

from enum import IntEnum

import numpy as np

from smtflow.core.sequences import SequenceSet
from smtflow.core.text import Bitext, Text
from smtflow.settings.prepare import PrepareSettings

# Added to both lengths, since one word for four is common and ten for forty is not.
_LENGTH_SMOOTHING = 2


class Reason(IntEnum):
    KEPT = 0
    EMPTY = 1
    TOO_LONG = 2
    LENGTH_RATIO = 3
    DUPLICATE = 4
    HELD_OUT = 5
    NOT_DRAWN = 6


def pair_faults(bitext: Bitext, settings: PrepareSettings) -> np.ndarray:
    """A `Reason` for each pair, from that pair alone."""
    # The shorter side decides, so that one limit suits a language that is cut into characters too.
    shorter = np.minimum(bitext.source.sentences.lengths, bitext.target.sentences.lengths)
    faults = np.select([shorter == 0, shorter > settings.max_tokens], [Reason.EMPTY, Reason.TOO_LONG])
    return faults.astype(np.uint8)


def imbalance(bitext: Bitext) -> np.ndarray:
    """The factor, 1 or more, by which each pair's length ratio is off the corpus's median ratio."""
    source, target = bitext.source.sentences.lengths, bitext.target.sentences.lengths
    filled = (source > 0) & (target > 0)
    scale = np.sqrt(np.median(target[filled] / source[filled])) if filled.any() else 1.0
    ratio = (target / scale + _LENGTH_SMOOTHING) / (source * scale + _LENGTH_SMOOTHING)
    return np.maximum(ratio, 1 / ratio)


def sentence_ids(text: Text) -> np.ndarray:
    """A number for each line, which equal lines share."""
    return SequenceSet.from_rows(text.sentences)[1]


def repeats(bitext: Bitext) -> np.ndarray:
    """Whether each pair is a copy of an earlier one."""
    keys = sentence_ids(bitext.source).astype(np.int64) * len(bitext) + sentence_ids(bitext.target)
    repeated = np.ones(len(bitext), np.bool_)
    repeated[np.unique(keys, return_index=True)[1]] = False
    return repeated
