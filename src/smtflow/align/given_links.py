"""Links that users give with their text, checked against it."""

from pathlib import Path

from smtflow.align.error_rate import GoldLinks
from smtflow.align.files import read_bitext
from smtflow.align.link_checks import check_links
from smtflow.align.own_tokens import certain
from smtflow.align.scored_links import ScoredLinks
from smtflow.core.errors import InputError
from smtflow.core.lines import filled_length, read_lines
from smtflow.core.links import Links
from smtflow.core.text import Bitext


def _link_lines(path: str | Path, pairs: int, least: int) -> list[str]:
    lines = read_lines(path)
    if filled_length(lines) > pairs or len(lines) < least:
        problem = f"there are links for {len(lines)} pairs, but the text has {pairs}."
        raise InputError(f"{problem} Give a line of links for each pair.", path)
    return lines[:pairs]


def read_links(path: str | Path, bitext: Bitext) -> ScoredLinks:
    """`i-j:0.93`, or `i-j`, which counts as certain."""
    lines = _link_lines(path, len(bitext), len(bitext))
    has_scores = ":" in next(filter(None, lines), "")
    scored = ScoredLinks.from_lines(lines, path) if has_scores else certain(Links.from_lines(lines, path))
    check_links(bitext, scored.links, path)
    return scored


def read_gold(path: str | Path, bitext: Bitext, *, for_all: bool = False) -> GoldLinks:
    """For the first pairs of `bitext`. Blank lines at the end count only if it is `for_all` pairs."""
    lines = _link_lines(path, len(bitext), len(bitext) if for_all else 0)
    gold = GoldLinks.from_lines(lines if for_all else lines[: filled_length(lines)], path)
    if not len(gold.sure.values):
        raise InputError(
            "there is no sure link. Write sure links as `0-0`, and possible ones as `1?2`.", path
        )
    check_links(bitext.slice(0, len(gold.sure)), gold.possible, path)
    return gold


def read_gold_set(source: str | Path, target: str | Path, links: str | Path) -> tuple[Bitext, GoldLinks]:
    bitext = read_bitext(source, target)
    return bitext, read_gold(links, bitext, for_all=True)
