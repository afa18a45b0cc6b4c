"""Language models that the decoder does not have."""

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.lm.class_model import ClassModel
from smtflow.rerank.features.evidence import Evidence
from smtflow.rerank.models import backwards


def backward_lm(evidence: Evidence) -> np.ndarray | None:
    """log p(candidate), read from its last word to its first (Xiong et al. 2011)."""
    if (model := evidence.models.backward_lm) is None:
        return None
    return model.score(backwards(evidence.nbest.candidates), evidence.threads)[:, None]


def in_classes(text: Text, model: ClassModel) -> Text:
    classes = model.word_ids(text.vocab)[text.sentences.values]
    return Text(model.ngrams.vocab, Ragged(classes, text.sentences.offsets))


def coarse_lm(evidence: Evidence) -> np.ndarray | None:
    """log p(classes of the candidate) by each model. So few classes are near parts of speech."""
    if (models := evidence.models.coarse_lms) is None:
        return None
    candidates = evidence.nbest.candidates
    return np.column_stack(
        [model.ngrams.score(in_classes(candidates, model), evidence.threads) for model in models]
    )
