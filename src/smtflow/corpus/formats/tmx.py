"""Pairs from a TMX translation memory, a unit at a time."""

import logging
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.languages import language_tag
from smtflow.corpus.formats.inline import segment_pairs
from smtflow.corpus.formats.languages import Languages, match_codes
from smtflow.corpus.formats.xml import XML_LANG, stream_xml
from smtflow.corpus.pairs import Row

_log = logging.getLogger(__name__)


@lru_cache(maxsize=1024)
def _choose(codes: tuple[str, ...], languages: Languages, original: str) -> tuple[int, int] | None:
    """The positions of a unit's two variants. Of several varieties, the memory's own source language wins."""
    sides = match_codes(codes, languages)
    if not all(sides):
        return None
    chosen = []
    for wanted, positions in zip(languages, sides, strict=True):
        first = {language_tag(codes[position]): position for position in reversed(positions)}
        if len(first) > 1 and original not in first:
            varieties = " or ".join(codes[position] for position in sorted(first.values()))
            raise InputError(f"{wanted} could be {varieties} here. Name one of those as the language.")
        chosen.append(first.get(original, positions[0]))
    return chosen[0], chosen[1]


def read_tmx(path: Path, languages: Languages) -> Iterator[Row]:
    original, present = "", set[str]()
    units = skipped = 0
    for unit in stream_xml(path, "tmx", "header", "tu"):
        if unit.tag.endswith("header"):
            original = language_tag(unit.get("srclang", ""))
            continue
        variants = list(unit.iterchildren("{*}tuv"))
        codes = tuple([variant.get(XML_LANG) or variant.get("lang", "") for variant in variants])
        try:
            chosen = _choose(codes, languages, original)
        except InputError as error:
            raise InputError(str(error), path, unit.sourceline) from None
        units += 1
        if chosen is None:
            skipped += 1
            present.update(codes)
            continue
        source, target = (list(variants[position].iterchildren("{*}seg")) for position in chosen)
        if len(source) != 1 or len(target) != 1:
            raise InputError("each <tuv> needs exactly one <seg>. Mend this unit.", path, unit.sourceline)
        for texts in segment_pairs(source[0], target[0]):
            yield unit.sourceline, *texts
    both = " and ".join(languages)
    if units and skipped == units:
        known = ", ".join(sorted(filter(None, present))) or "none is marked"
        raise InputError(f"no unit has both {both}. Choose from its languages: {known}.", path)
    if skipped:
        _log.info("%s: %d of %d units do not have both %s", path, skipped, units, both)
