"""The finished pairs of an XLIFF file, version 1 or 2, a unit at a time."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.languages import base_language
from smtflow.corpus.formats.inline import segment_pairs
from smtflow.corpus.formats.languages import Languages, match_codes
from smtflow.corpus.formats.xml import XML_LANG, Element, local_name, stream_xml
from smtflow.corpus.pairs import Row

_UNFINISHED = ("new", "needs-", "initial", "x-needs-")
_SUGGESTED = ("fuzzy-match", "mt-suggestion", "tm-suggestion", "rejected-")

_log = logging.getLogger(__name__)


def _inherited(element: Element, *attributes: str) -> str:
    """The nearest value, on the element or above it."""
    while element is not None:
        for attribute in attributes:
            if value := element.get(attribute):
                return value
        element = element.getparent()
    return ""


def _is_finished(segment: Element, target: Element) -> bool:
    if state := target.get("state") or segment.get("state"):
        return not state.startswith(_UNFINISHED)
    if approved := segment.get("approved"):
        return approved == "yes"
    return not target.get("state-qualifier", "").startswith(_SUGGESTED)


@lru_cache(maxsize=1024)
def _is_reversed(codes: tuple[str, str], languages: Languages) -> bool | None:
    """None for other languages. One that is not declared is taken to be the one that is wanted."""
    for is_reversed, wanted in ((False, languages), (True, languages[::-1])):
        assumed = [code or language for code, language in zip(codes, wanted, strict=True)]
        source, target = match_codes(assumed, wanted)
        if 0 in source and 1 in target:
            return is_reversed
    return None


def _sentences(element: Element | None) -> dict[str, Element]:
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _texts(segment: Element, source: Element, target: Element) -> Iterator[tuple[str, str]]:
    """Version 1 marks a unit's sentences in a copy of its source."""
    targets = _sentences(target) if len(target) else {}
    sources = _sentences(segment.find("{*}seg-source")) if targets else {}
    if sources and targets.keys() <= sources.keys():
        for name, sentence in targets.items():
            yield from segment_pairs(sources[name], sentence)
    else:
        yield from segment_pairs(source, target)


def _segments(path: Path) -> Iterator[Element]:
    for unit in stream_xml(path, "xliff", "trans-unit", "unit"):
        if unit.get("restype") != "x-gettext-domain-header":
            yield from unit.iterchildren("{*}segment") if local_name(unit) == "unit" else [unit]


def read_xliff(path: Path, languages: Languages) -> Iterator[Row]:
    skipped, others = Counter[str](), set[str]()
    has_languages, mislabelled = False, []
    for segment in _segments(path):
        source, target = (next(segment.iterchildren(tag), None) for tag in ("{*}source", "{*}target"))
        if source is None:
            raise InputError("this unit has no <source>. Mend it.", path, segment.sourceline)
        label = "" if target is None else target.get(XML_LANG, "")
        codes = (
            _inherited(segment, "source-language", "srcLang") or source.get(XML_LANG, ""),
            _inherited(segment, "target-language", "trgLang") or label,
        )
        if (is_reversed := _is_reversed(codes, languages)) is None:
            skipped["in other languages"] += 1
            others.add(" to ".join(code or "an unnamed language" for code in codes))
            continue
        has_languages = True
        if _inherited(segment, "translate") == "no":
            skipped["not to be translated"] += 1
        elif target is None or not _is_finished(segment, target):
            skipped["unfinished"] += 1
        else:
            if label and base_language(label) != base_language(codes[1]):
                mislabelled.append(target.sourceline)
            for original, translation in _texts(segment, source, target):
                if not translation:
                    skipped["unfinished"] += 1
                elif is_reversed:
                    yield segment.sourceline, translation, original
                else:
                    yield segment.sourceline, original, translation
    if others and not has_languages:
        known, wanted = ", ".join(sorted(others)), " to ".join(languages)
        raise InputError(f"it translates {known}, not {wanted}. Check the languages, or the file.", path)
    if skipped:
        _log.info("%s: left out %s", path, ", ".join(f"{count} {why}" for why, count in skipped.items()))
    if mislabelled:
        message = "%s, line %d: a target's xml:lang is not the file's language, which counts (%d in all)"
        _log.warning(message, path, mislabelled[0], len(mislabelled))
