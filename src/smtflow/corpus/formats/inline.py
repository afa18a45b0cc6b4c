"""A TMX or XLIFF segment as one line of text, in which each inline code is one token.

A code that opens is `<g1>`, the one that closes it `</g1>`, and one that stands alone `<x2/>`. Codes are
numbered in the source's order, and a target's code takes the number of its counterpart, so the text does
not depend on the format, the tool's ids or the native markup. Annotations (`mrk`, `hi`) leave their text.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from smtflow.core.lines import normalise
from smtflow.corpus.formats.xml import Element, local_name

CODE_TOKEN = re.compile(r"</?g\d+>|<x\d+/>")

ENCLOSING = ("g", "pc")
"""The codes that are one element around their text. All others hold native markup, or nothing."""
_OPENING, _CLOSING, _ALONE = ("bpt", "bx", "sc"), ("ept", "ex", "ec"), ("ph", "x", "it", "ut")

_Identity = tuple[str, str, int]
"""What a code has in common with its counterpart: kind, label, and how many such came before."""


class Segment(NamedTuple):
    text: str
    """Normalised."""
    codes: dict[str, Element]
    """The element behind each token. Both tokens of an `ENCLOSING` code have the same one."""
    numbers: dict[_Identity, int]


def _character(hexadecimal: str) -> str:
    """XLIFF 2 spells out the characters that XML forbids. Those that are not text part words."""
    code = int(hexadecimal, 16) if re.fullmatch("[0-9A-Fa-f]{1,6}", hexadecimal) else 0
    return chr(code) if code <= sys.maxunicode and chr(code).isprintable() else " "


def _first_of(element: Element, *attributes: str) -> str:
    return next(filter(None, map(element.get, attributes)), "")


class _Flattener:
    def __init__(self, element: Element, known: dict[_Identity, int]) -> None:
        self.codes: dict[str, Element] = {}
        self.numbers = dict(known)
        self._seen: Counter[tuple[str, str]] = Counter()
        self._open: dict[str, int] = {}
        # Text that looks like a token must not be taken for one of these codes.
        literal = CODE_TOKEN.findall("".join(element.xpath("text()|*[not(@i or @x or @id)]/text()")))
        taken = {*(token.strip("</gx>") for token in literal), *map(str, known.values())}
        self._free = (number for number in count(1) if str(number) not in taken)

    def _number(self, kind: str, code: Element) -> int:
        label = _first_of(code, "x", "id") or code.text or _first_of(code, "rid", "i", "startRef")
        identity = (kind, label, self._seen[kind, label])
        self._seen[kind, label] += 1
        if identity not in self.numbers:
            self.numbers[identity] = next(self._free)
        return self.numbers[identity]

    def _token(self, token: str, code: Element) -> str:
        self.codes[token] = code
        return token

    def pieces(self, element: Element) -> Iterator[str]:
        yield element.text or ""
        for child in element:
            name = local_name(child)
            if name in ENCLOSING:
                number = self._number("opening", child)
                yield self._token(f"<g{number}>", child)
                yield from self.pieces(child)
                yield self._token(f"</g{number}>", child)
            elif name in _OPENING:
                number = self._open[_first_of(child, "i", "rid", "id")] = self._number("opening", child)
                yield self._token(f"<g{number}>", child)
            elif name in _CLOSING:
                opened = self._open.pop(_first_of(child, "i", "rid", "startRef", "id"), None)
                yield self._token(f"</g{opened or self._number('closing', child)}>", child)
            elif name in _ALONE:
                yield self._token(f"<x{self._number('alone', child)}/>", child)
            elif name == "cp":
                yield _character(child.get("hex", ""))
            elif name == "br":
                yield " "
            elif name:
                yield from self.pieces(child)
            yield child.tail or ""


def read_segment(element: Element, source: Segment | None = None) -> Segment:
    """A `<seg>`, `<source>` or `<target>`. For a target, pass its source, whose numbers it shares."""
    if not len(element):
        return Segment(normalise(element.text or ""), {}, {})
    flattener = _Flattener(element, source.numbers if source else {})
    return Segment(normalise("".join(flattener.pieces(element))), flattener.codes, flattener.numbers)


def segment_pairs(source_element: Element, target_element: Element) -> Iterator[tuple[str, str]]:
    """The two texts, and then those inside their codes (`<sub>`), such as an image's caption."""
    source = read_segment(source_element)
    target = read_segment(target_element, source)
    yield source.text, target.text
    for token, code in source.codes.items():
        if len(code) and token in target.codes:
            inner = (side.iterchildren("{*}sub") for side in (code, target.codes[token]))
            for source_flow, target_flow in zip(*inner, strict=False):
                yield from segment_pairs(source_flow, target_flow)
