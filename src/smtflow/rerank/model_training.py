"""Trains the models of the target language that reranking features consult."""

from collections.abc import Collection

from smtflow.core.text import Text
from smtflow.lm.class_model import train_class_model
from smtflow.lm.kneser_ney import train_lm
from smtflow.rerank.models import CoarseModels, RerankModels, backwards
from smtflow.settings.lm import ClassModelSettings, LanguageModelSettings

_BACKWARD = LanguageModelSettings(order=3)
_COARSE = [ClassModelSettings(count=count, order=5) for count in (20, 40, 80)]


def train_rerank_models(target: Text, features: Collection[str], threads: int | None = None) -> RerankModels:
    """Just the models that `features` need, from tokenised text. The lexicon comes from the aligner."""
    target, backward, coarse = target.compact(), None, None
    if "backward_lm" in features:
        backward = train_lm(backwards(target), _BACKWARD, threads, warn=False)
    if "coarse_lm" in features or "sparse_classes" in features:
        models = [train_class_model(target, settings, threads) for settings in _COARSE]
        coarse = CoarseModels(*filter(None, models))
    return RerankModels(backward_lm=backward, coarse_lms=coarse)
