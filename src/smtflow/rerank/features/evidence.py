"""What a feature may look at.

A feature is a function of `Evidence` that gives [candidates, columns], or sparse rows, or None if its input
is missing. A sentence's values never depend on the other sentences, so one alone is reranked as in a batch.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from smtflow.align.alignment import align_pairs
from smtflow.analyse.analyses import Analyses
from smtflow.core.annotated import Annotated
from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.nbest import ANALYSIS, NBest
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Bitext, Text
from smtflow.rerank.candidate_links import candidate_links
from smtflow.rerank.models import RerankModels

Sources = Text | Analyses | None


@dataclass(frozen=True, eq=False)
class Evidence:
    nbest: NBest
    sources: Text | None
    """The decoder's tokenised input, a sentence for each list."""
    models: RerankModels
    table_links: Links | None
    """Those of the phrase table that the derivations refer to."""
    threads: int | None
    annotated: Annotated | None = None
    """`sources` with their factors and heads."""
    rivals: tuple[NBest, np.ndarray] | None = None
    """In a cascade, `nbest` has a list for each analysis. These are the sentences' own lists, and the row
    there of each candidate."""

    @classmethod
    def of(
        cls, nbest: NBest, sources: Sources, models: RerankModels, links: Links | None, threads: int | None
    ) -> Self:
        if not isinstance(sources, Analyses):
            return cls(nbest, sources, models, links, threads)
        if nbest.paths is None:
            return cls(nbest, sources.inputs.words, models, links, threads, sources.inputs)
        analyses = np.repeat(sources.offsets[:-1], nbest.sizes) + nbest.paths[:, ANALYSIS]
        rows, (used, sizes) = np.argsort(analyses, kind="stable"), np.unique(analyses, return_counts=True)
        lists, inputs = nbest.take_candidates(rows, offsets_of(sizes)), sources.inputs.take(used)
        return cls(lists, inputs.words, models, links, threads, inputs, (nbest, rows))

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
