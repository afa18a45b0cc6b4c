"""Sentence pairs from gettext PO catalogs. Only finished entries count: no fuzzy, obsolete or empty ones."""

import codecs
import gettext
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from translate.storage.pypo import pofile, unescape

from smtflow.core.errors import InputError
from smtflow.core.languages import base_language
from smtflow.core.lines import normalise, open_input
from smtflow.corpus.files import package_catalogs, translated_languages
from smtflow.corpus.formats.limits import check_expansion
from smtflow.corpus.pairs import Pairs

# Zope's tools use an identifier as the msgid and put the English in a comment, perhaps of several lines.
_DEFAULT = re.compile(r'^Default: *(".*"(?:\n".*")*|.*)', re.MULTILINE)
_CHARSET = re.compile(r'(^(?:msgstr )?"Content-Type:[^"]*charset= *)(?!CHARSET)([\w.:-]+)', re.MULTILINE)
# A comment or an escaped backslash, which stay as they are; or a run of bytes written as numbers.
_NUMERIC_ESCAPES = re.compile(
    r"^#.*|\\\\|((?:\\[0-3][0-7]{2}|\\[0-7]{1,2}(?![0-7])|\\x[0-9a-fA-F]{2})+)", re.MULTILINE
)
_SYNTAX = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
# What the toolkit would misread: a bad numeric escape, a NUL, more after a string, or a form out of turn.
_MISREAD = re.compile(
    rb'^(?:msg[\w\[\]]+ *)?"(?:[^"\\\n\0]++|\\[^0-7x\n])*+(?:\\[0-7x]|\0|"[ \t]*["#])'
    rb'|^msgid_plural .*(?:\n".*)*+\nmsgstr\[[1-9]',
    re.MULTILINE,
)


class _Message(NamedTuple):
    key: tuple[str, str, int]
    """Context, msgid and number (1 for plural): the same in every language."""
    msgid: str
    default: str
    translation: str
    line: int


def _spell_out(match: re.Match, charset: str) -> str:
    """The toolkit leaves numeric escapes as they are written."""
    try:
        spelt = (match[1] or "").encode().decode("unicode_escape").encode("latin-1").decode(charset)
    except UnicodeDecodeError:
        spelt = ""
    return spelt.translate(_SYNTAX) or match[0]


def declared_charset(content: bytes) -> str:
    """That of the file. The header of a parsed catalog always says UTF-8."""
    declared = _CHARSET.search(content.decode("latin-1"))
    return declared[2] if declared else "UTF-8"


def _as_utf8(content: bytes, path: Path) -> bytes:
    """The toolkit's parser takes other charsets for UTF-8 or Latin-1, whatever the header says."""
    charset = declared_charset(content)
    remedy = "Save the file as UTF-8, with `charset=UTF-8` in its header."
    try:
        text = _NUMERIC_ESCAPES.sub(lambda match: _spell_out(match, charset), content.decode(charset))
        return _CHARSET.sub(r"\1UTF-8", text, count=1).encode()
    except LookupError:
        raise InputError(f"its header names an unknown charset, {charset}. {remedy}", path) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"this is not {charset} text. {remedy}", path, line) from None


def parse_po(path: Path) -> Any:
    """The toolkit's `pofile`, recoded as UTF-8."""
    check_expansion(path)
    with open_input(path) as stream:
        content = _as_utf8(stream.read().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"), path)
    if found := _MISREAD.search(content):
        raise InputError(
            "expected one string a line, escapes that spell text, and plural forms in order. "
            "`msgcat` rewrites a file that way.",
            path,
            content.count(b"\n", 0, found.end()) + 1,
        )
    try:
        return pofile.parsestring(content)
    except (ValueError, IndexError) as error:
        raise InputError(f"not a valid PO file ({error}). Check it with `msgfmt -c`.", path) from None


def _default_text(unit: Any) -> str:
    found = _DEFAULT.search(unit.getnotes("developer"))
    text = found[1] if found else ""
    if text.startswith('"'):
        text = " ".join(unescape(line[1:].removesuffix('"')) for line in text.split("\n"))
    return normalise(text)


def source_texts(unit: Any) -> list[str]:
    """An entry's English as training reads it: its `Default:` comment or msgid, or both plural msgids."""
    if unit.hasplural():
        return [normalise(str(msgid)) for msgid in unit.source.strings]
    return [_default_text(unit) or normalise(str(unit.source))]


def _plural_forms(catalog: Any) -> tuple[int, int]:
    """The forms that stand for the English singular and plural. In Arabic they are not the first two."""
    rule = re.search(r"\bplural *=([^;]+)", catalog.parseheader().get("Plural-Forms", ""))
    try:
        form = gettext.c2py(rule[1].strip() if rule else "n != 1")
        # Not 2, for which some languages have a dual.
        return form(1), form(3)
    except (ValueError, ZeroDivisionError):
        # A template's header has a placeholder for the rule.
        return 0, 1


def _messages(catalog: Any) -> Iterator[_Message]:
    plural_forms = _plural_forms(catalog)
    for unit in catalog.units:
        if unit.isheader() or unit.isobsolete() or unit.isfuzzy() or not unit.source:
            continue
        msgids, translations = (getattr(side, "strings", [side]) for side in (unit.source, unit.target))
        default, forms = ("", plural_forms) if unit.hasplural() else (_default_text(unit), (0,))
        for number, (msgid, form) in enumerate(zip(msgids, forms, strict=False)):
            if 0 <= form < len(translations) and (translation := normalise(str(translations[form]))):
                key = (unit.getcontext(), str(unit.source), number)
                yield _Message(key, normalise(str(msgid)), default, translation, unit.line_number)


def _pairs(catalog: Any, path: Path, partner: Path | None, *, to_english: bool) -> Pairs:
    """The catalog's translations as sources. Their targets are the English texts, or the partner's."""
    others = {message.key: message.translation for message in _messages(parse_po(partner))} if partner else {}
    messages = [message for message in _messages(catalog) if to_english or message.key in others]
    targets = [(m.default if to_english else "") or others.get(m.key, m.msgid) for m in messages]
    return Pairs.from_lines([m.translation for m in messages], targets, path, [m.line for m in messages])


def read_po(path: Path, source_language: str, target_language: str) -> Pairs:
    catalog = parse_po(path)
    language, *more = translated_languages(source_language, target_language)
    if more:
        raise InputError(
            f"a PO file pairs English with one other language, so it cannot give {source_language} to "
            f"{target_language}. Check `source` and `target`; only `package` joins two catalogs.",
            path,
        )
    declared = catalog.parseheader().get("Language", "")
    if declared and base_language(declared) != base_language(language):
        raise InputError(
            f"its header says `Language: {declared}`, not {language}. Correct it, or use another file.", path
        )
    pairs = _pairs(catalog, path, None, to_english=True)
    return pairs if language == source_language else pairs.swapped()


def read_package(package: str, source_language: str, target_language: str) -> Pairs:
    language, *more = translated_languages(source_language, target_language)
    pairs = Pairs.concatenate(
        _pairs(parse_po(path), path, partner, to_english=not more)
        for path, partner in package_catalogs(package, source_language, target_language)
    )
    return pairs if language == source_language else pairs.swapped()
