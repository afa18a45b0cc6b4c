"""Sentence pairs from gettext PO catalogs. Only finished entries count: no fuzzy, obsolete or empty ones."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from translate.storage.pypo import pofile, unescape

from smtflow.core.errors import InputError
from smtflow.core.lines import normalise, open_input
from smtflow.corpus.files import base_language, language_tag, package_catalogs, translated_languages
from smtflow.corpus.pairs import Pairs

# Zope's tools use an identifier as the msgid and put the English in a comment, perhaps of several lines.
_DEFAULT = re.compile(r'^Default: *(".*"(?:\n".*")*|.*)', re.MULTILINE)


class _Message(NamedTuple):
    key: tuple[str, str, int]
    """Context, msgid and plural form: the same in every language."""
    original: str
    translation: str
    line: int


def _parse(path: Path) -> Any:
    with open_input(path) as stream:
        content = stream.read().removeprefix(codecs.BOM_UTF8)
    try:
        return pofile.parsestring(content)
    except UnicodeError:
        raise InputError(
            "the text is not in the charset of its header. Correct `charset=`, or save it as UTF-8.",
            path,
        ) from None
    except ValueError as error:
        raise InputError(f"not a valid PO file ({error}). Check it with `msgfmt -c`.", path) from None


def _originals(unit: Any) -> list[str]:
    if unit.hasplural():
        return unit.source.strings
    default = _DEFAULT.search(unit.getnotes("developer"))
    if not default:
        return [unit.source]
    if not default[1].startswith('"'):
        return [default[1]]
    return [" ".join(unescape(line[1:].removesuffix('"')) for line in default[1].split("\n"))]


def _messages(catalog: Any) -> Iterator[_Message]:
    for unit in catalog.units:
        if unit.isheader() or unit.isobsolete() or unit.isfuzzy() or not unit.source:
            continue
        translations = unit.target.strings if unit.hasplural() else [unit.target]
        # English has two forms; a language's further plural forms have no counterpart in it.
        for form, (original, translation) in enumerate(zip(_originals(unit), translations, strict=False)):
            if translation := normalise(str(translation)):
                key = (unit.getcontext(), str(unit.source), form)
                yield _Message(key, normalise(str(original)), translation, unit.line_number)


def _from_originals(catalog: Any, path: Path) -> Pairs:
    messages = list(_messages(catalog))
    originals, translations = [m.original for m in messages], [m.translation for m in messages]
    return Pairs.from_lines(originals, translations, path, [m.line for m in messages])


def _joined(source_path: Path, target_path: Path) -> Pairs:
    targets = {message.key: message.translation for message in _messages(_parse(target_path))}
    shared = [message for message in _messages(_parse(source_path)) if message.key in targets]
    return Pairs.from_lines(
        [m.translation for m in shared],
        [targets[m.key] for m in shared],
        source_path,
        [m.line for m in shared],
    )


def _translation_side(declared: str, languages: list[str], path: Path) -> int:
    """Which of the two languages the msgstr lines are in."""
    translated = translated_languages(*languages)
    if len(translated) == 2:
        raise InputError(
            f"a PO file pairs English with one other language, so it cannot give {' to '.join(languages)}. "
            "Check `source` and `target`; `package` can join the catalogs of two languages.",
            path,
        )
    if declared and base_language(declared) != base_language(translated[0]):
        raise InputError(
            f"its header says `Language: {declared}`, not {translated[0]}. Correct it, or use another file.",
            path,
        )
    return languages.index(translated[0])


def read_po(path: Path, source_language: str, target_language: str) -> Pairs:
    catalog = _parse(path)
    declared = language_tag(catalog.parseheader().get("Language", ""))
    pairs = _from_originals(catalog, path)
    return pairs if _translation_side(declared, [source_language, target_language], path) else pairs.swapped()


def read_package(package: str, source_language: str, target_language: str) -> Pairs:
    languages = translated_languages(source_language, target_language)
    catalogs = [package_catalogs(package, language) for language in languages]
    if len(catalogs) == 2:
        sources, targets = catalogs
        return Pairs.concatenate(
            _joined(path, targets[name]) for name, path in sources.items() if name in targets
        )
    pairs = Pairs.concatenate(_from_originals(_parse(path), path) for path in catalogs[0].values())
    return pairs if languages == [target_language] else pairs.swapped()
