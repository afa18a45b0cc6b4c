"""Filling an XLIFF 1.2 or 2 file."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from smtflow.catalogs.suggestions import FillCounts, Suggestion, Translator
from smtflow.catalogs.xliff_segments import Source
from smtflow.catalogs.xml_text import XmlText, attributes_of, tag_name, with_attributes
from smtflow.core.errors import InputError
from smtflow.corpus.formats.inline import read_segment
from smtflow.corpus.formats.xml import Element, local_name, parse_xml

_TO_DO, _SETTLED = ("new", "needs-translation", "initial"), ("final", "signed-off", "reviewed")
# Such a range may run over several segments of its unit.
_PROTECTED_RANGE = "*/{*}source//{*}sm[@translate='no']"
# By whether the translation is from the memory. XLIFF 1 marks the target, and XLIFF 2 the segment.
_TARGET_STATES = {
    True: {"state": "translated", "state-qualifier": "exact-match"},
    False: {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"},
}
_SEGMENT_STATES = {
    True: {"state": "translated", "subState": "smtflow:exact-match"},
    False: {"state": "initial", "subState": "smtflow:needs-review"},
}


class _Entry(NamedTuple):
    holder: Element
    """A `trans-unit` or a `segment`."""
    source: Element
    """Its `seg-source` if it has one, since the target must then be segmented alike."""
    target: Element | None
    parts: list[Source]


def _is_translatable(holder: Element) -> bool:
    choices = (element.get("translate") for element in (holder, *holder.iterancestors()))
    return next(filter(None, choices), "yes") != "no" and holder.get("restype") != "x-gettext-domain-header"


def _is_untranslated(holder: Element, source: Element, target: Element | None) -> bool:
    """Some tools copy the source into a target that is still to do."""
    state = holder.get("state") or (None if target is None else target.get("state"))
    segment = read_segment(source)
    if not segment.text or state in _SETTLED or holder.get("approved") == "yes":
        return False
    text = "" if target is None else read_segment(target, segment).text
    return not text or (state in _TO_DO and text == segment.text)


def _entries(root: Element, counts: FillCounts) -> Iterator[_Entry]:
    for holder in list(root.iter("{*}trans-unit", "{*}segment")):
        source, segmented, target = (holder.find(f"{{*}}{n}") for n in ("source", "seg-source", "target"))
        source = source if segmented is None else segmented
        if source is None or not _is_translatable(holder) or not _is_untranslated(holder, source, target):
            continue
        if local_name(holder) == "segment" and holder.getparent().find(_PROTECTED_RANGE) is not None:
            counts.left["an <sm> marks text as not to be translated"] += 1
            continue
        parts = map(Source.read, source.findall(".//{*}mrk[@mtype='seg']") or [source])
        yield _Entry(holder, source, target, [part for part in parts if part.text.strip()])


def _content(entry: _Entry, suggestions: list[Suggestion], document: XmlText) -> str:
    """The source's content, with each part translated."""
    pieces: list[str] = []
    done = document.spans[entry.source].content_start
    for part, suggestion in zip(entry.parts, suggestions, strict=True):
        span = document.spans[part.element]
        pieces += document.text[done : span.content_start], part.markup(suggestion.text, document)
        done = span.content_end
    return "".join([*pieces, document.text[done : document.spans[entry.source].content_end]])


def _new_start_tag(source_tag: str) -> str:
    """The target needs the source's prefix, its namespaces, and its handling of white space."""
    prefix, colon, _ = tag_name(source_tag).rpartition(":")
    shared = (text for name, text in attributes_of(source_tag).items() if name.startswith(("xmlns", "xml:s")))
    return f"<{prefix}{colon}target{''.join(shared)}>"


def _write(entry: _Entry, content: str, is_from_memory: bool, document: XmlText) -> None:
    if entry.target is None:
        start = end = document.spans[entry.source].end
        indent, tag = document.indent(entry.source), _new_start_tag(document.start_tag(entry.source))
    else:
        start, _, _, end = document.spans[entry.target]
        indent, tag = "", document.start_tag(entry.target)
    if local_name(entry.holder) == "segment":
        document.set_attributes(entry.holder, _SEGMENT_STATES[is_from_memory])
    else:
        tag = with_attributes(tag, _TARGET_STATES[is_from_memory])
    document.replace(start, end, f"{indent}{tag}{content}</{tag_name(tag)}>")


def fill_xliff(path: Path, content: bytes, translator: Translator) -> tuple[bytes, FillCounts]:
    root, counts = parse_xml(path, "xliff"), FillCounts()
    translator.check_languages(root.get("srcLang"), root.get("trgLang"), path)
    for file in root.iterchildren("{*}file"):
        translator.check_languages(file.get("source-language"), file.get("target-language"), path)
    try:
        document = XmlText(content, root)
    except (LookupError, UnicodeDecodeError):
        raise InputError("its encoding cannot be written back. Save it as UTF-8.", path) from None
    entries = list(_entries(root, counts))
    suggestions = iter(translator.suggest([part.message() for entry in entries for part in entry.parts]))
    for entry in entries:
        found = counts.take(suggestions, len(entry.parts))
        if len(found) < len(entry.parts):
            continue
        is_from_memory = all(suggestion.is_from_memory for suggestion in found)
        _write(entry, _content(entry, found, document), is_from_memory, document)
        counts.add(is_from_memory=is_from_memory)
    # XLIFF 2 requires this of a file that has targets.
    if root.get("srcLang") and not root.get("trgLang") and counts.from_memory + counts.by_machine:
        document.set_attributes(root, {"trgLang": translator.system.target_language.replace("_", "-")})
    return document.edited(), counts
