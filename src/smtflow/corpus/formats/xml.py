"""The one XML parser. It expands no entity, and opens nothing but the file: not even its DTD."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from smtflow.core.errors import InputError
from smtflow.core.lines import open_input
from smtflow.corpus.formats.limits import check_expansion

Element = Any
"""An element of lxml."""

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# The parser keeps all that comes before a unit's end, so this bounds its memory.
MAX_GAP_BYTES, MAX_GAP_MARKUP = 50_000_000, 1_000_000

_BLOCK_BYTES = 1 << 16
_ENTITIES = "entities of a file's own are refused (the limit is 0). Write their text in their place."
# By a phrase of libxml2's message. The two limits are its own.
_FAULTS = {
    "amplification": _ENTITIES,
    "entity nesting": _ENTITIES,
    "external entity": _ENTITIES,
    "excessive depth": "elements nest deeper than the limit of 256 levels. Export the file again.",
    "xml_parse_huge": "a text, name or attribute is over the limit of 10 MB. Remove or split it.",
    "too big": "a comment or section is over the limit of 10 MB. Remove or split it.",
    "encoding": "the text is not in the encoding of its XML declaration. Correct that, or save it as UTF-8.",
}


def local_name(element: Element) -> str:
    """Without its namespace. Comments and processing instructions have none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _fault(message: str, path: Path, line: int) -> InputError:
    known = (advice for phrase, advice in _FAULTS.items() if phrase in message.lower())
    cause = message.partition(", line ")[0].strip()
    return InputError(
        next(known, f"this is not valid XML ({cause}). Mend it, or export the file again."), path, line or 1
    )


def _check_root(root: Element, root_name: str, path: Path) -> None:
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError(_ENTITIES, path)
    if local_name(root) != root_name:
        raise InputError(
            f"it starts with <{local_name(root)}>, not <{root_name}>. Check its suffix, or `format`.", path
        )


def _ended_elements(path: Path, root_name: str, names: tuple[str, ...]) -> Iterator[Element]:
    """Each element of those names once it is whole, and last of all the root."""
    check_expansion(path)
    # Not `collect_ids=False`: with that, libxml2 opens the DTD whatever `load_dtd` says.
    parser = etree.XMLPullParser(
        ("start", "end"),
        tag=[f"{{*}}{name}" for name in (root_name, *names)],
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        strip_cdata=False,
    )
    is_checked, gap_bytes, gap_markup = False, 0, 0
    with open_input(path) as stream:
        try:
            while block := stream.read(_BLOCK_BYTES):
                gap_bytes += len(block)
                gap_markup += block.count(b"<") + block.count(b"=") + block.count(b"&")
                if gap_bytes > MAX_GAP_BYTES or gap_markup > MAX_GAP_MARKUP:
                    raise InputError(
                        f"no translation unit ends within the limit of {MAX_GAP_BYTES // 10**6} MB or "
                        f"{MAX_GAP_MARKUP:,} tags and attributes. Check that this is {root_name.upper()}.",
                        path,
                    )
                parser.feed(block)
                # An undeclared entity is only a warning if a DTD is named, and its text would be lost.
                for entry in parser.feed_error_log:
                    if "UNDECLARED_ENTITY" in entry.type_name:
                        raise _fault(entry.message, path, entry.line)
                for event, element in parser.read_events():
                    if not is_checked:
                        _check_root(element.getroottree().getroot(), root_name, path)
                        is_checked = True
                    if event == "end" and element.getparent() is not None:
                        gap_bytes = gap_markup = 0
                        yield element
            root = parser.close()
        except etree.XMLSyntaxError as error:
            raise _fault(error.msg, path, error.lineno) from None
    _check_root(root, root_name, path)
    yield root


def parse_xml(path: Path, root_name: str) -> Element:
    """The root of a whole TMX or XLIFF file, with its comments, CDATA and white space."""
    *_, root = _ended_elements(path, root_name, ("tu", "trans-unit", "unit"))
    return root


def stream_xml(path: Path, root_name: str, *names: str) -> Iterator[Element]:
    """Each element of those names. It has its ancestors, but what came before it is freed."""
    for element in _ended_elements(path, root_name, names):
        if element.getparent() is None:
            continue
        yield element
        element.clear()
        while (parent := element.getparent()) is not None:
            while element.getprevious() is not None:
                del parent[0]
            element = parent
