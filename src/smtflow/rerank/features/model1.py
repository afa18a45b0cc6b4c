"""IBM Model 1 in both directions."""

import numpy as np

from smtflow.align.lexicon import model1_scores
from smtflow.rerank.features.evidence import Evidence


def model1(evidence: Evidence) -> np.ndarray | None:
    """log p(candidate | source) and log p(source | candidate), which notice added and dropped words."""
    nbest, sources, lexicon = evidence.nbest, evidence.sources, evidence.models.lexicon
    if sources is None or lexicon is None:
        return None
    return model1_scores(lexicon, sources, nbest.candidates, nbest.offsets, evidence.threads)
