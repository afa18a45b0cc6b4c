"""Filling a PO or POT file. The corpus parser says what it holds; the edits are made in its bytes."""

import codecs
import io
import re
from pathlib import Path
from typing import Any, NamedTuple

from smtflow.catalogs.directives import directive_pattern, directives
from smtflow.catalogs.layout import edges
from smtflow.catalogs.plurals import UNSET, PluralRule, usual_rule
from smtflow.catalogs.po_lines import (
    EntryLines,
    locate_entries,
    mark_fuzzy,
    msgstr_lines,
    note_memory,
    put_translation,
)
from smtflow.catalogs.suggestions import FillCounts, Message, Suggestion, Translator
from smtflow.core.errors import InputError
from smtflow.core.languages import base_language
from smtflow.core.lines import normalise
from smtflow.corpus.po import declared_charset, parse_po, source_texts

# By convention, translators put their own names here.
_CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")
_has_control_code = re.compile(r'(?:[^\\\0-\x08\x0b-\x1f]|\\[ntr"\\])*+.').match


class _Entry(NamedTuple):
    unit: Any
    place: EntryLines
    forms: list[Message]


def _strings(side: Any) -> list[str]:
    return [str(text or "") for text in getattr(side, "strings", [side])]


def _is_untranslated(unit: Any) -> bool:
    return bool(str(unit.source).strip()) and unit.source not in _CREDITS and not any(_strings(unit.target))


def _message(text: str, pattern: re.Pattern) -> Message:
    wanted = directives(pattern, text)
    return Message(text, lambda translation: directives(pattern, translation) == wanted, pattern)


def _forms(unit: Any, rule: PluralRule | None) -> list[Message]:
    flags = re.findall(r"[\w+-]+", " ".join(unit.typecomments))
    pattern, msgids = directive_pattern(flags), _strings(unit.source)
    if rule and unit.hasplural():
        return [_message(text, pattern) for text in rule.sources(msgids[0], msgids[1], flags)]
    english = source_texts(unit)[0]
    return [
        _message(msgids[0] if english == normalise(msgids[0]) else english.join(edges(msgids[0])), pattern)
    ]


def _check_languages(header: dict[str, str], translator: Translator, path: Path) -> None:
    # Zope's tools write `Language-Code`, and in a template it names the source.
    code = header.get("Language-Code", "")
    is_template = base_language(code) == "en"
    target = header.get("Language") or ("" if is_template else code)
    translator.check_languages(header.get("X-Source-Language"), target, path)


def _untranslated(catalog: Any, places: list[EntryLines], path: Path) -> list[tuple[Any, EntryLines]]:
    units = [unit for unit in catalog.units if unit.msgid and not unit.isobsolete()]
    if len(units) != len(places) or not all(place.translation for place in places):
        raise InputError("its entries are not laid out as gettext writes them. Tidy it with `msgcat`.", path)
    return [(unit, place) for unit, place in zip(units, places, strict=True) if _is_untranslated(unit)]


def _write(lines: list[bytes], entry: _Entry, forms: list[Suggestion], charset: str) -> None:
    written = msgstr_lines([form.text for form in forms], is_plural=entry.unit.hasplural())
    put_translation(lines, entry.place, [line.encode(charset) for line in written])
    is_from_memory = all(form.is_from_memory for form in forms)
    # The memory knows no contexts, and no plural forms beyond the source's two.
    is_sure = is_from_memory and not entry.unit.getcontext() and len(forms) <= 2
    if not is_sure and not entry.unit.isfuzzy():
        mark_fuzzy(lines, entry.place)
    if is_from_memory:
        note_memory(lines, entry.place)


def _complete_header(lines: list[bytes], header: EntryLines, plural_rule: str) -> None:
    """A template leaves these two open, and gettext cannot read translations without them."""
    for number in header.translation:
        line = lines[number].replace(b"charset=CHARSET", b"charset=UTF-8")
        lines[number] = line.replace(UNSET.encode(), (plural_rule or UNSET).encode())


def fill_po(path: Path, content: bytes, translator: Translator) -> tuple[bytes, FillCounts]:
    catalog, counts = parse_po(path), FillCounts()
    header = catalog.parseheader()
    _check_languages(header, translator, path)
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    lines = io.BytesIO(content.removeprefix(mark)).readlines()
    places = locate_entries(lines)
    wanted = _untranslated(catalog, places, path)

    rule_text = header.get("Plural-Forms", "") if any(unit.hasplural() for unit, _ in wanted) else ""
    if UNSET in rule_text:
        rule_text = usual_rule(translator.system.target_language)
    rule = PluralRule.parse(rule_text, path) if rule_text else None
    entries = []
    for unit, place in wanted:
        if unit.hasplural() and rule is None:
            counts.left["the header gives no Plural-Forms"] += 1
        elif any(map(_has_control_code, [*unit.msgid, *unit.msgid_plural])):
            counts.left["the text holds control codes"] += 1
        else:
            entries.append(_Entry(unit, place, _forms(unit, rule)))

    charset = declared_charset(content)
    suggestions = iter(translator.suggest([form for entry in entries for form in entry.forms]))
    for entry in entries:
        forms = counts.take(suggestions, len(entry.forms))
        if len(forms) < len(entry.forms):
            continue
        try:
            _write(lines, entry, forms, charset)
            counts.add(is_from_memory=all(form.is_from_memory for form in forms))
        except UnicodeEncodeError:
            counts.left[f"{charset} cannot hold the translation"] += 1
    if header and counts.from_memory + counts.by_machine:
        _complete_header(lines, places[0], rule_text)
    return mark + b"".join(lines), counts
