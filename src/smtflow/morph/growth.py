"""Whether a corpus shows that one side's words are worth cutting."""

import numpy as np

from smtflow.core.text import Text

_LEAST_GROWTH = 0.035
_LEAST_RATIO = 3.0
_LEAST_PAIRS = 1000


def vocabulary_growth(text: Text) -> float:
    """The share of tokens whose word occurs once, which estimates how often the next token is new."""
    tokens = text.sentences.values
    return np.count_nonzero(np.bincount(tokens) == 1) / max(len(tokens), 1)


def is_worth_cutting(text: Text, other_side: Text) -> bool:
    least = max(_LEAST_GROWTH, _LEAST_RATIO * vocabulary_growth(other_side))
    return len(text) >= _LEAST_PAIRS and vocabulary_growth(text) >= least
