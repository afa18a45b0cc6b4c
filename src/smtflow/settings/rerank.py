"""Settings of reranking."""

from typing import Literal

from pydantic import Field

from smtflow.settings.base import Settings

FeatureName = Literal["model1", "consensus", "length"]


class RerankSettings(Settings):
    features: tuple[FeatureName, ...] = ("model1", "consensus", "length")
    """Features to add to the decoder's. model1 needs the source text and a lexicon."""

    regularization: float = Field(default=16.0, gt=0)
    """How firmly the ranking is held to the decoder's. The hold weakens as the dev set grows."""

    folds: int = Field(default=5, ge=2)
    """Parts to cut the dev set into, so that each is reranked by a model trained on the others."""
