"""Which of a file's languages, columns or keys stand for the two languages that are wanted."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from smtflow.core.languages import base_language, language_tag

Languages = tuple[str, str]
"""The codes of the source and the target."""

_ROLES = (
    ("source", "src", "original"),
    ("target", "tgt", "trg", "translation", "translated", "reference"),
)
_FILLERS = re.compile(r"^(?:text|sentence|segment)[ _.-]+|[ _.-]+(?:text|sentence|segment)$")
_CODE = re.compile(r"[a-z]{2,3}(?:_[a-z]{4})?(?:_[a-z]{2}|_[0-9]{3})?")
_BRACKETED = re.compile(r"([^(\[]*)[(\[]([^)\]]*)[)\]]")
_LONGEST_LABEL = 60
_EXACT, _NARROWER, _WIDER, _OTHER = range(4)


def _distance(code: str, wanted: str) -> int:
    code, wanted = (f"{language_tag(tag).replace('@', '_')}_" for tag in (code, wanted))
    if code.startswith(wanted):
        return _EXACT if code == wanted else _NARROWER
    return _WIDER if wanted.startswith(code) else _OTHER


def match_codes(codes: Sequence[str], languages: Languages) -> tuple[list[int], list[int]]:
    """The positions of each language's nearest codes. `de` and `de-AT` match; `de-DE` and `de-AT` do not."""
    distances = [[_distance(code, wanted) for code in codes] for wanted in languages]
    found: tuple[list[int], list[int]] = ([], [])
    # Between two varieties of one language, the one that fits better chooses first.
    for side in sorted((0, 1), key=lambda side: (min(distances[side], default=0), -len(languages[side]))):
        free = {n: far for n, far in enumerate(distances[side]) if far < _OTHER and n not in found[1 - side]}
        nearest = min(free.values(), default=0)
        found[side].extend(n for n, far in free.items() if far == nearest)
    return found


@cache
def _codes_by_name(languages: Languages) -> dict[str, str]:
    """Every language's code, under its codes and its names in English and in these two languages."""
    # Only tables and JSON need the names, and they take a while to load.
    from babel.core import get_global
    from babel.localedata import exists, load

    codes = {alias: code for alias, code in get_global("language_aliases").items() if len(code) == 2}
    for locale in filter(exists, (*map(base_language, languages), "en")):
        names = load(locale)["languages"]
        codes |= {language_tag(name): code for code, name in names.items()}
        codes |= {code: code for code in names if len(code) == 2}
    return codes | {base_language(code): base_language(code) for code in languages}


def _bare(label: str) -> str:
    return _FILLERS.sub("", label.lower().strip("#: ")) if len(label) <= _LONGEST_LABEL else ""


def label_language(label: str, languages: Languages) -> str:
    """The code in a label such as `DE`, `de-AT`, `text_de`, `Deutsch` or `Source (German)`, if any."""
    codes, label = _codes_by_name(languages), _bare(label)
    if parts := _BRACKETED.fullmatch(label):
        outer, inner = (label_language(part, languages) for part in parts.groups())
        # In `English (UK)` the brackets hold a country, not Ukrainian.
        return inner if not outer or base_language(inner) == base_language(outer) else outer
    tag = language_tag(label)
    if _CODE.fullmatch(tag) and base_language(tag) in codes:
        return codes[base_language(tag)] + tag.removeprefix(base_language(tag))
    return tag if tag in map(language_tag, languages) else codes.get(tag, "")


def _labelled(labels: Sequence[str], role: Collection[str]) -> list[int]:
    return [n for n, label in enumerate(labels) if _bare(label) in role]


def match_labels(labels: Sequence[str], languages: Languages) -> tuple[list[int], list[int]]:
    """As `match_codes`, for a header or keys. If none names either language, `source` and `target` do."""
    found = match_codes([label_language(label, languages) for label in labels], languages)
    return found if any(found) else (_labelled(labels, _ROLES[0]), _labelled(labels, _ROLES[1]))
