"""Alignment error rate (Och and Ney 2003) of links A against sure links S and possible links P ⊇ S.

AER = 1 - (|A ∩ S| + |A ∩ P|) / (|A| + |S|)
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


def _triples(links: Links) -> set[tuple[int, ...]]:
    return set(zip(links.row_of_each_value().tolist(), *links.values.T.tolist(), strict=True))


def alignment_error_rate(links: Links, gold: GoldLinks) -> float:
    """A percentage, over the first sentences of `links`: as many as have gold links."""
    if len(links) < len(gold.sure):
        raise InputError(
            f"there are gold links for {len(gold.sure)} sentences but links for only {len(links)}. "
            "Put the gold sentences first in the text to align."
        )
    found, sure = _triples(links.slice(0, len(gold.sure))), _triples(gold.sure)
    hits, total = len(found & sure) + len(found & _triples(gold.possible)), len(found) + len(sure)
    return 100 * (1 - hits / total) if total else 0.0
