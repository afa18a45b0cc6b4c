"""Agreement with the n-grams that regression predicts."""

import numpy as np

from smtflow.rerank.features.evidence import Evidence


def regression(evidence: Evidence) -> np.ndarray | None:
    """-‖φ(y) - Wφ(x)‖², with W fitted to the training pairs that are nearest to the source."""
    from smtflow.regress.distance import regression_scores  # SciPy would slow every start.

    nbest, sources, model = evidence.nbest, evidence.sources, evidence.models.regression
    if model is None or sources is None:
        return None
    return regression_scores(model, sources, nbest.candidates, nbest.offsets, evidence.threads)[:, None]
