"""An XML file as its text, with each element's place in it.

A parser's writer changes quotes, references and line ends, so edits are made in the text instead.
"""

import codecs
import re
from collections.abc import Mapping
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from smtflow.corpus.formats.xml import Element

_QUOTED = r""""[^"]*+"|'[^']*+'"""
# The parser has accepted the text, so it is well formed.
_MARKUP = re.compile(
    rf"""<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<!(?:[^>"'\[]|{_QUOTED})*+[>\[]"""
    rf"""|(?P<tag><(?:[^>"']++|{_QUOTED})*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\s+([^\s=]+)\s*=\s*({_QUOTED})")
_NAME = re.compile(r"<([^\s/>]+)")
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", b"<\0": "utf-16-le"}
_UTF_16 |= {codecs.BOM_UTF16_BE: "utf-16-be", b"\0<": "utf-16-be"}


class Span(NamedTuple):
    start: int
    content_start: int
    content_end: int
    end: int


def tag_name(start_tag: str) -> str:
    """With its prefix."""
    return _NAME.findall(start_tag)[0]


def attributes_of(start_tag: str) -> dict[str, str]:
    """Each attribute as it is written, with the space before it."""
    return {match[1]: match[0] for match in _ATTRIBUTE.finditer(start_tag)}


def with_attributes(start_tag: str, values: Mapping[str, str]) -> str:
    def replaced(match: re.Match) -> str:
        return (
            match[0].removesuffix(match[2]) + quoteattr(values[match[1]]) if match[1] in values else match[0]
        )

    present = attributes_of(start_tag)
    added = "".join(f" {name}={quoteattr(value)}" for name, value in values.items() if name not in present)
    return f"{_ATTRIBUTE.sub(replaced, start_tag)[:-1]}{added}>"


class XmlText:
    def __init__(self, content: bytes, root: Element) -> None:
        self._encoding = _UTF_16.get(content[:2]) or root.getroottree().docinfo.encoding or "utf-8"
        self.text = content.decode(self._encoding)
        self.spans: dict[Element, Span] = {}
        self._line_end = "\r\n" if "\r\n" in self.text else "\n"
        self._edits: list[tuple[int, int, str]] = []
        elements = root.iter("{*}*")
        unclosed: list[tuple[Element, re.Match]] = []
        for tag in (match for match in _MARKUP.finditer(self.text) if match["tag"]):
            if tag[0].startswith("</"):
                element, opening = unclosed.pop()
                self.spans[element] = Span(opening.start(), opening.end(), tag.start(), tag.end())
            elif tag[0].endswith("/>"):
                self.spans[next(elements)] = Span(*tag.span(), tag.end(), tag.end())
            else:
                unclosed.append((next(elements), tag))

    def whole(self, element: Element) -> str:
        return self.text[self.spans[element].start : self.spans[element].end]

    def start_tag(self, element: Element) -> str:
        """Never that of an empty element, so content may follow it."""
        tag = self.text[self.spans[element].start : self.spans[element].content_start]
        return f"{tag[:-2].rstrip()}>" if tag.endswith("/>") else tag

    def end_tag(self, element: Element) -> str:
        return f"</{tag_name(self.start_tag(element))}>"

    def indent(self, element: Element) -> str:
        """The white space before the element."""
        start = end = self.spans[element].start
        while self.text[start - 1].isspace():
            start -= 1
        return self.text[start:end]

    def escaped(self, text: str) -> str:
        return escape(text, {"\r": "&#13;"}).replace("\n", self._line_end)

    def replace(self, start: int, end: int, text: str) -> None:
        self._edits.append((start, end, text))

    def set_attributes(self, element: Element, values: Mapping[str, str]) -> None:
        span = self.spans[element]
        self.replace(span.start, span.content_start, with_attributes(self.start_tag(element), values))

    def edited(self) -> bytes:
        parts: list[str] = []
        done = 0
        for start, end, text in sorted(self._edits):
            parts += self.text[done:start], text
            done = end
        return "".join([*parts, self.text[done:]]).encode(self._encoding, "xmlcharrefreplace")
