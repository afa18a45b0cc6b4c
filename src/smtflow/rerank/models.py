"""The trained models that reranking features consult."""

from collections.abc import Iterator
from dataclasses import dataclass

from smtflow.align.aligner import Aligner
from smtflow.align.lexicon import Lexicon
from smtflow.core.text import Text
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.neural.joint_models import JointModels
from smtflow.regress.model import RegressionModel
from smtflow.rerank.grammar.model import GrammarModel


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
    neural: JointModels | None = None
    aligner: Aligner | None = None
    """Links the words of candidates that come with no derivations."""
    regression: RegressionModel | None = None
    grammar: GrammarModel | None = None


def backwards(text: Text) -> Text:
    return Text(text.vocab, text.sentences.mirrored())
