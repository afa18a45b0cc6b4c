"""One probability for each link, from the posteriors of the two directions.

Two logistic models give it. One merges a link's two posteriors. The other covers what agreement misses,
since it favours one-to-one links: a word such as "the" or "of" that has no translation of its own may be
attached to the translation of the word beside it.

`benchmarks/fit_link_weights.py` fits the weights on dev sets of four language pairs.
"""

from typing import NamedTuple

import numpy as np

from smtflow.align.grid import Cells, Grid
from smtflow.align.link_keys import keys_of, links_of
from smtflow.align.posteriors import Traits, plausible_links
from smtflow.align.scored_links import ScoredLinks
from smtflow.core.sequences import ABSENT
from smtflow.settings.align import LEAST_THRESHOLD

LINK_WEIGHTS = {"bias": -0.38, "log_odds": 0.3}
IBM_LINK_WEIGHTS = {"bias": -0.43, "log_odds": 0.32}
ATTACHMENT_WEIGHTS = {
    "bias": -2.21,
    "leans_that_way": 0.24,
    "punctuation": -1.15,
    "letters_of_translation": 0.49,
    "own_posterior": 0.95,
    "unlinked_share_of_other_side": -1.26,
}

_FIRM = 0.2
"""A word counts as linked if the geometric mean of some link's posteriors passes this."""


class Candidates(NamedTuple):
    keys: np.ndarray
    features: dict[str, np.ndarray]

    def percents(self, weights: dict[str, float]) -> np.ndarray:
        logits = sum((weights[name] * values for name, values in self.features.items()), weights["bias"])
        return np.rint(100 / (1 + np.exp(-logits))).astype(np.int64)


class _Side(NamedTuple):
    cells: Cells
    """Of the direction that generates this side."""
    sentences: np.ndarray
    positions: np.ndarray
    partners: np.ndarray
    """The other side's token in each token's firmest link, or `ABSENT`."""


def _side(cells: Cells, tokens: np.ndarray, others: np.ndarray, firm: np.ndarray) -> _Side:
    sentences, positions = cells.token_places()
    partners = np.full(len(sentences), ABSENT)
    partners[tokens[firm]] = others[firm]
    return _Side(cells, sentences, positions, partners)


def _log_odds(posteriors: np.ndarray) -> np.ndarray:
    return np.log((posteriors + 0.01) / (1.01 - posteriors))


def _heads(side: _Side, step: int) -> tuple[np.ndarray, np.ndarray]:
    """The unlinked tokens with a linked one within two places in that direction, and the nearest such."""
    tokens = np.flatnonzero(side.partners == ABSENT)
    is_linked, sentences = (
        np.pad(side.partners != ABSENT, (0, 2)),
        np.pad(side.sentences, (0, 2), constant_values=ABSENT),
    )
    heads = np.where(is_linked[tokens + step], tokens + step, tokens + 2 * step)
    found = is_linked[heads] & (sentences[heads] == sentences[tokens])
    return tokens[found], heads[found]


def _attachments(
    side: _Side, other: _Side, traits: tuple[Traits, Traits], step: int, is_source: bool
) -> Candidates:
    tokens, heads = _heads(side, step)
    partners, sentences, other_lengths = (
        side.partners[heads],
        side.sentences[tokens],
        np.diff(other.cells.offsets),
    )
    own, others = side.positions[tokens], other.positions[partners]
    unlinked = np.bincount(other.sentences[other.partners == ABSENT], minlength=len(other_lengths))
    cells = side.cells.starts[sentences] + own * other_lengths[sentences] + others
    features = {
        "leans_that_way": step * traits[0].leans[tokens],
        "punctuation": np.minimum(traits[0].letters[tokens], traits[0].letters[heads]) == 0,
        "letters_of_translation": np.log(np.maximum(traits[1].letters[partners], 1)),
        "own_posterior": np.sqrt(side.cells.values[cells]),
        "unlinked_share_of_other_side": unlinked[sentences] / other_lengths[sentences],
    }
    return Candidates(keys_of(sentences, *((own, others) if is_source else (others, own))), features)


def candidate_links(grid: Grid, traits: tuple[Traits, Traits] | None) -> tuple[Candidates, list[Candidates]]:
    """The plausible links, and the attachments if there are the source's and the target's traits."""
    found = plausible_links(grid)
    agreed = found.forward * found.reverse
    firm = np.flatnonzero(agreed > _FIRM**2)
    # Firmest last. Positive floats sort as their bits do, and this is far quicker than a stable argsort.
    firm = np.sort(agreed[firm].view(np.int32).astype(np.int64) << 32 | firm) & 0xFFFFFFFF
    source = _side(grid.reverse, found.source_tokens, found.target_tokens, firm)
    target = _side(grid.forward, found.target_tokens, found.source_tokens, firm)
    positions = source.positions[found.source_tokens], target.positions[found.target_tokens]
    features = {"log_odds": _log_odds(found.forward) + _log_odds(found.reverse)}
    links = Candidates(keys_of(source.sentences[found.source_tokens], *positions), features)
    if traits is None:
        return links, []
    views = ((source, target, traits, True), (target, source, traits[::-1], False))
    return links, [_attachments(*view[:3], step, view[3]) for view in views for step in (1, -1)]


def link_probabilities(grid: Grid, traits: tuple[Traits, Traits] | None) -> ScoredLinks:
    links, attachments = candidate_links(grid, traits)
    weighed = [(links, LINK_WEIGHTS if traits else IBM_LINK_WEIGHTS)]
    weighed += [(each, ATTACHMENT_WEIGHTS) for each in attachments]
    ranked = np.concatenate([each.keys << 7 | each.percents(weights) for each, weights in weighed])
    ranked = np.sort(ranked[ranked & 127 >= round(100 * LEAST_THRESHOLD)])
    # A link proposed twice keeps its higher probability, which is sorted last.
    ranked = ranked[np.diff(ranked >> 7, append=-1) != 0]
    return ScoredLinks(links_of(ranked >> 7, len(grid.forward.starts) - 1), (ranked & 127).astype(np.uint8))
