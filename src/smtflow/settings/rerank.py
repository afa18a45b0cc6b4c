"""Settings of reranking."""

from typing import Literal, get_args

from pydantic import Field, field_validator

from smtflow.settings.base import Settings

FeatureName = Literal[
    "model1",
    "consensus",
    "length",
    "coarse_lm",
    "backward_lm",
    "word_order",
    "grammar",
    "regression",
    "sparse_words",
    "sparse_classes",
]
LearnerName = Literal["mira", "expected_bleu", "maxent", "perceptron", "knn"]

TRAINED_FEATURES = ("coarse_lm", "backward_lm", "sparse_classes")
"""Those that need a model of the target language."""


class RerankSettings(Settings):
    features: tuple[str, ...] = ("model1", "consensus", "length", "coarse_lm")
    """Features to add to the decoder's: model1, consensus, length, coarse_lm, backward_lm, word_order,
    grammar, regression, sparse_words, sparse_classes, or your own function, as `file.py:name` or
    `package.module:name`. none adds nothing."""

    neural: bool = True
    """Also add the scores of two neural joint models. The command needs --joint-models for that."""

    learner: LearnerName | None = None
    """How the model is fitted. By default mira, the large-margin learner, but maxent for gold candidates."""

    regularization: float | None = Field(default=None, ge=1e-6, le=1e9)
    """How firmly the ranking is held to the decoder's, on the learner's own scale; for knn, the number of
    neighbours. By default it is chosen by cross-validation."""

    sparse_regularization: float | None = Field(default=None, ge=1e-6, le=1e9)
    """The same for the model of the sparse features, if there are any."""

    folds: int = Field(default=5, ge=2)
    """Parts to cut the dev set into, so that each is reranked by a model trained on the others."""

    @field_validator("features")
    @classmethod
    def _are_known(cls, features: tuple[str, ...]) -> tuple[str, ...]:
        if features == ("none",):
            return ()
        for name in features:
            if name not in get_args(FeatureName) and ":" not in name:
                known = ", ".join(get_args(FeatureName))
                raise ValueError(f"`{name}` is no feature; use {known}, or name a function as `file.py:name`")
        return features
