"""A candidate's length, beside that of its source."""

import numpy as np

from smtflow.core.text import Text
from smtflow.rerank.features.evidence import Evidence


def _log_lengths(text: Text) -> np.ndarray:
    return np.log1p(np.column_stack((text.sentences.lengths, [len(line) for line in text.lines()])))


def length(evidence: Evidence) -> np.ndarray:
    """Log length in tokens and in characters. With a source, log ratios to it and their squares, so that
    the weights can prefer any one ratio."""
    nbest, sources = evidence.nbest, evidence.sources
    if sources is None:
        return _log_lengths(nbest.candidates)
    ratios = _log_lengths(nbest.candidates) - np.repeat(_log_lengths(sources), nbest.sizes, axis=0)
    return np.hstack((ratios, ratios**2))
