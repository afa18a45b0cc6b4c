"""The trained models that reranking features consult."""

from dataclasses import dataclass

from smtflow.align.lexicon import Lexicon


@dataclass(frozen=True, eq=False)
class RerankModels:
    """A feature whose model is missing is left out."""

    lexicon: Lexicon | None = None
