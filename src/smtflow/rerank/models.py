"""The trained models that reranking features consult."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from smtflow.align.lexicon import Lexicon
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel


@dataclass(frozen=True, eq=False)
class CoarseModels:
    """Language models over few word classes. Each grouping errs in its own way, so three beat one."""

    small: ClassModel
    medium: ClassModel
    large: ClassModel

    def __iter__(self) -> Iterator[ClassModel]:
        return iter((self.small, self.medium, self.large))


@dataclass(frozen=True, eq=False)
class RerankModels:
    """A feature whose model is missing is left out."""

    lexicon: Lexicon | None = None
    backward_lm: NgramModel | None = None
    coarse_lms: CoarseModels | None = None


def backwards(text: Text) -> Text:
    words = text.sentences
    mirrors = np.repeat(words.offsets[:-1] + words.offsets[1:] - 1, words.lengths)
    return Text(text.vocab, Ragged(words.values[mirrors - np.arange(len(mirrors))], words.offsets))
