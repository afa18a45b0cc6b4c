"""An XLIFF source as a message, and its translation as XML with the source's own inline codes."""

import re
from typing import NamedTuple, Self

from smtflow.catalogs.suggestions import Message
from smtflow.catalogs.xml_text import XmlText
from smtflow.corpus.formats.inline import CODE_TOKEN, ENCLOSING, read_segment
from smtflow.corpus.formats.xml import Element, local_name
from smtflow.export.tmx import find_illegal_character

# `read_segment` normalises white space, so it is read with these non-characters in its place.
_SPACES, _STAND_INS = " \n\r\t", "\ufdd0\ufdd1\ufdd2\ufdd3"
_HIDE, _SHOW = str.maketrans(_SPACES, _STAND_INS), str.maketrans(_STAND_INS, _SPACES)
_AROUND_CODES = re.compile(f"({CODE_TOKEN.pattern})")


def _is_kept_whole(element: Element) -> bool:
    protected = element.get("mtype") == "protected" or element.get("translate") == "no"
    return local_name(element) == "cp" or (local_name(element) == "mrk" and protected)


def _is_nested(tokens: list[str]) -> bool:
    unclosed = []
    for token in tokens:
        if token.startswith("<g"):
            unclosed.append(token[1:])
        elif token.startswith("</") and (not unclosed or unclosed.pop() != token[2:]):
            return False
    return True


class Source(NamedTuple):
    element: Element
    text: str
    codes: dict[str, Element]

    @classmethod
    def read(cls, element: Element) -> Self:
        """This alters the parsed element, which is never written."""
        for node in list(element.iter()):
            if local_name(node):
                node.text = (node.text or "").translate(_HIDE)
                if _is_kept_whole(node):
                    node.tag = "ph"
            node.tail = (node.tail or "").translate(_HIDE)
        segment = read_segment(element)
        return cls(element, segment.text.translate(_SHOW), segment.codes)

    def message(self) -> Message:
        return Message(self.text, self._fits, CODE_TOKEN)

    def _fits(self, translation: str) -> bool:
        """A match from the memory may have its codes in another order."""
        wanted, found = CODE_TOKEN.findall(self.text), CODE_TOKEN.findall(translation)
        may_move = all(code.get("canReorder", "yes") == "yes" for code in self.codes.values())
        is_moved_well = may_move and sorted(found) == sorted(wanted) and _is_nested(found)
        return (found == wanted or is_moved_well) and not find_illegal_character(translation)

    def markup(self, translation: str, document: XmlText) -> str:
        def written(piece: str) -> str:
            if (code := self.codes.get(piece)) is None:
                return document.escaped(piece)
            if local_name(code) not in ENCLOSING:
                return document.whole(code)
            return document.end_tag(code) if piece.startswith("</") else document.start_tag(code)

        return "".join(map(written, _AROUND_CODES.split(translation)))
