"""Agreement and well-formedness."""

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.rerank.features.evidence import Evidence
from smtflow.rerank.grammar.model import grammar_scores


def grammar(evidence: Evidence) -> np.ndarray | None:
    """Whether each word's form fits the words around it, near and far, on both sides."""
    nbest, model = evidence.nbest, evidence.models.grammar
    if model is None or evidence.sources is None or evidence.links is None:
        return None
    sources = Annotated(evidence.sources) if evidence.annotated is None else evidence.annotated
    return grammar_scores(model, sources, nbest.candidates, nbest.offsets, evidence.links, evidence.threads)
