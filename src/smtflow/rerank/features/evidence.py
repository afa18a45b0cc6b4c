"""What a feature may look at.

A feature is a function of `Evidence` that gives [candidates, columns], or sparse rows, or None if its input
is missing. A sentence's values never depend on the other sentences, so one alone is reranked as in a batch.
"""

from dataclasses import dataclass
from functools import cached_property

from smtflow.align.alignment import align_pairs
from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.nbest import NBest
from smtflow.core.text import Bitext, Text
from smtflow.rerank.candidate_links import candidate_links
from smtflow.rerank.models import RerankModels


@dataclass(frozen=True, eq=False)
class Evidence:
    nbest: NBest
    sources: Text | None
    """The decoder's tokenised input, a sentence for each list."""
    models: RerankModels
    table_links: Links | None
    """Those of the phrase table that the derivations refer to."""
    threads: int | None

    def __post_init__(self) -> None:
        if self.sources is not None and len(self.sources) != len(self.nbest):
            raise InputError(
                f"there are {len(self.sources)} source sentences but {len(self.nbest)} n-best lists. "
                "Give the text that the decoder translated."
            )

    @cached_property
    def links(self) -> Links | None:
        """A row for each candidate, from its derivation or else from an aligner."""
        nbest = self.nbest
        if nbest.derivations is not None and self.table_links is not None:
            return candidate_links(nbest.derivations, self.table_links)
        if self.models.aligner is None or self.sources is None:
            return None
        pairs = Bitext(self.sources.take(nbest.sentence_of_each_candidate()), nbest.candidates)
        return align_pairs(self.models.aligner, pairs, self.threads).links()
