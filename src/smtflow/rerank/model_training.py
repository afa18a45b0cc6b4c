"""Trains the models of the target language that reranking features consult."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from smtflow.align.lexicon import Lexicon
from smtflow.align.training import align_words
from smtflow.core.text import Bitext, Text
from smtflow.lm.class_model import train_class_model
from smtflow.lm.kneser_ney import train_lm
from smtflow.neural.joint_models import train_joint_models
from smtflow.rerank.models import CoarseModels, RerankModels, backwards
from smtflow.settings.lm import DEFAULT_MEMORY_MB, ClassModelSettings, LanguageModelSettings
from smtflow.settings.neural import NeuralSettings

_BACKWARD_ORDER = 3
_COARSE = [ClassModelSettings(count=count, order=5) for count in (20, 40, 80)]


def train_rerank_models(
    target: Text,
    features: Collection[str],
    threads: int | None = None,
    *,
    folder: Path | None = None,
    memory_mb: int = DEFAULT_MEMORY_MB,
) -> RerankModels:
    """Just the models that `features` need, from tokenised text. The lexicon comes from the aligner.

    `memory_mb` is as in `train_lm`, and `folder` gets a folder for each model's n-grams.
    """
    target, backward, coarse = target.compact(), None, None
    if "backward_lm" in features:
        settings = LanguageModelSettings(order=_BACKWARD_ORDER, memory_mb=memory_mb)
        backward = train_lm(
            backwards(target), settings, threads, warn=False, folder=folder and folder / "backward"
        )
    if "coarse_lm" in features or "sparse_classes" in features:
        train = partial(train_class_model, target, threads=threads, memory_mb=memory_mb)
        models = [train(each, folder=folder and folder / str(each.count)) for each in _COARSE]
        coarse = CoarseModels(*filter(None, models))
    return RerankModels(backward_lm=backward, coarse_lms=coarse)


def train_with_aligner(
    bitext: Bitext, settings: NeuralSettings = NeuralSettings(), seed: int = 0, threads: int | None = None
) -> RerankModels:
    """The joint models, the lexicon and an aligner: what other systems' lists need of parallel text."""
    alignment = align_words(bitext, threads=threads)
    neural = train_joint_models(bitext, alignment.links(), settings, seed, threads)
    return RerankModels(Lexicon.from_aligner(alignment.aligner), neural=neural, aligner=alignment.aligner)
