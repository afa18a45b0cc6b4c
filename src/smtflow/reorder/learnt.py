"""A reorderer learnt from word links, with no parser.

A small network gives the log-odds that two source words stand the other way round in the target. The search
then finds the likeliest orders, taking the pairs to be independent.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.parallel import map_threads, with_progress
from smtflow.reorder.descent import Examples, embed, fit
from smtflow.reorder.lessons import best_linked, target_places
from smtflow.reorder.network import Network
from smtflow.reorder.order import Orders, check_count, check_sources, find_units
from smtflow.reorder.search import best_orders
from smtflow.reorder.tokens import TokenFeatures
from smtflow.settings.reorder import ReorderSettings

_CHUNK_TOKENS = 2048


@dataclass(frozen=True, eq=False)
class LearntOrder:
    features: TokenFeatures
    embeddings: np.ndarray
    network: Network
    swap_cost: float

    @property
    def needs(self) -> frozenset[str]:
        """The factors that a source must have."""
        return frozenset(() if self.features.tags is None else ("tag",))

    def orders(
        self,
        source: Annotated,
        k: int = 1,
        blocks: tuple[np.ndarray, np.ndarray] | None = None,
        threads: int | None = None,
    ) -> Orders:
        """Up to `k` different orders of each sentence. `blocks` are the walls and the glued tokens."""
        check_count(k)
        offsets = source.words.sentences.offsets
        rows, units = self.features.rows(source), find_units(source.words.sentences, blocks)

        def search(bounds: tuple[int, int]) -> Orders:
            own = offsets[bounds[0] : bounds[1] + 1]
            log_odds = self.network.log_odds(embed(self.embeddings, rows[own[0] : own[-1]]), own - own[0])
            return best_orders(log_odds, units.slice(*bounds), self.swap_cost, k)

        cuts = np.flatnonzero(np.diff(offsets[:-1] // _CHUNK_TOKENS)) + 1
        pieces = list(pairwise([0, *cuts.tolist(), len(source)]))
        with threadpool_limits(1):
            found = with_progress(map_threads(search, pieces, threads), len(pieces), "reordering")
            return Orders.concatenate(list(found))


def train_reorderer(
    source: Annotated, links: Links, settings: ReorderSettings = ReorderSettings(), threads: int | None = None
) -> LearntOrder:
    """It uses the factor `tag` if `source` has it. Each step needs the last, so it runs on one thread."""
    check_sources(links, source.words.sentences)
    chosen = best_linked(source.words.sentences, links, settings.max_tokens)
    source = source.take(chosen)
    sentences, features = source.words.sentences, TokenFeatures.of(source)
    examples = Examples(
        sentences.offsets, features.rows(source), *target_places(sentences, links.take(chosen))
    )
    with threadpool_limits(1):
        embeddings, network = fit(examples, int(features.starts[-1]), settings)
    return LearntOrder(features, embeddings, network, settings.swap_cost)
