"""Alignment error rate (Och and Ney 2003) of links A against sure links S and possible links P ⊇ S.

AER = 1 - (|A ∩ S| + |A ∩ P|) / (|A| + |S|);  precision = |A ∩ P| / |A|;  recall = |A ∩ S| / |S|
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from smtflow.core.errors import InputError
from smtflow.core.links import Links


@dataclass(frozen=True, eq=False)
class GoldLinks:
    sure: Links
    possible: Links
    """Holds the sure links too."""

    @classmethod
    def from_lines(cls, lines: Sequence[str], path: str | Path = "gold links") -> Self:
        """`i-j` is a sure link and `i?j` a possible one."""
        sure = (" ".join(link for link in line.split() if "?" not in link) for line in lines)
        possible = (line.replace("?", "-") for line in lines)
        return cls(Links.from_lines(sure, path), Links.from_lines(possible, path))


@dataclass(frozen=True)
class LinkScores:
    """The rates are percentages."""

    pairs: int
    aer: float
    precision: float
    recall: float

    def __str__(self) -> str:
        rates = f"AER {self.aer:.2f}, precision {self.precision:.2f}, recall {self.recall:.2f}"
        return f"{rates} on {self.pairs:,} pairs"


def _triples(links: Links) -> set[tuple[int, ...]]:
    return set(zip(links.row_of_each_value().tolist(), *links.values.T.tolist(), strict=True))


def score_links(links: Links, gold: GoldLinks) -> LinkScores:
    """Over the first sentences of `links`: as many as have gold links."""
    if len(links) < len(gold.sure):
        raise InputError(
            f"there are gold links for {len(gold.sure)} sentences but links for only {len(links)}. "
            "Put the gold sentences first in the text to align."
        )
    found, sure = _triples(links.slice(0, len(gold.sure))), _triples(gold.sure)
    recalled, right = len(found & sure), len(found & _triples(gold.possible))
    total = len(found) + len(sure)
    return LinkScores(
        len(gold.sure),
        100 * (1 - (recalled + right) / total) if total else 0.0,
        100 * right / max(len(found), 1),
        100 * recalled / max(len(sure), 1),
    )


def alignment_error_rate(links: Links, gold: GoldLinks) -> float:
    return score_links(links, gold).aer
