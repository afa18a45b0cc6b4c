"""The neural joint models, in both reading directions."""

import numpy as np

from smtflow.neural.joint_models import joint_scores
from smtflow.rerank.features.evidence import Evidence


def neural(evidence: Evidence) -> np.ndarray | None:
    """They judge each word, and each jump, with the source words around it in view."""
    nbest, sources, models = evidence.nbest, evidence.sources, evidence.models.neural
    if models is None or sources is None or evidence.links is None:
        return None
    return joint_scores(models, sources, nbest.candidates, nbest.offsets, evidence.links, evidence.threads)
