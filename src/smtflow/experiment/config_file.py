"""A config's YAML, as plain values that remember their lines."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import yaml

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines

Location = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""

# Far above any real config, and low enough that nested aliases cannot fill the memory.
MAX_VALUES, MAX_DEPTH = 100_000, 30
MAX_CHARACTERS = 1_000_000

_PLAIN_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "null", "merge", "seq", "map")}
# Escapes in double quotes can spell these, and no path or name can hold them.
_find_non_text = re.compile("[\0\ud800-\udfff]").search


class _TextLoader(yaml.SafeLoader):
    """Leaves every scalar but null as text for the settings to convert, so `no` can be Norwegian."""

    yaml_implicit_resolvers: ClassVar[dict] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


@dataclass(frozen=True)
class Document:
    values: Any
    origin: str | Path
    lines: dict[Location, int]

    def error(self, message: str, location: Location = ()) -> InputError:
        """An error on the line of `location`, or of the nearest key above it."""
        while location and location not in self.lines:
            location = location[:-1]
        return InputError(message, self.origin, self.lines.get(location))


def _check_node(node: yaml.Node, document: Document, *, is_key: bool = False) -> None:
    if node.tag not in _PLAIN_TAGS:
        fault = "a value that starts with `!` is a YAML tag. Put it in 'single quotes', or remove the tag."
    elif not isinstance(node, yaml.ScalarNode):
        fault = "a key must be a plain name. Write `key: value`." if is_key else ""
    elif _find_non_text(node.value):
        fault = "a backslash here spells no character. Use 'single quotes'."
    else:
        fault = ""
    if fault:
        raise InputError(fault, document.origin, node.start_mark.line + 1)


def _index(node: yaml.Node, location: Location, document: Document) -> None:
    _check_node(node, document)
    # A dotted key stands for a level at each dot.
    depth = len(location) + sum(str(part).count(".") for part in location)
    if len(document.lines) > MAX_VALUES or depth > MAX_DEPTH:
        limits = f"{MAX_VALUES:,} values and {MAX_DEPTH} levels"
        raise document.error(f"this is over the limit of {limits}. Look for aliases that nest.", location[:1])
    children: list[tuple[str | int, yaml.Node, yaml.Node]] = []
    if isinstance(node, yaml.SequenceNode):
        children = [(position, item, item) for position, item in enumerate(node.value)]
    elif isinstance(node, yaml.MappingNode):
        for key, _ in node.value:
            _check_node(key, document, is_key=True)
        children = [(str(key.value), key, value) for key, value in node.value]
    for name, start, child in children:
        line = start.start_mark.line + 1
        if earlier := document.lines.get((*location, name)):
            raise InputError(
                f"`{name}` is already set on line {earlier}. Merge the two.", document.origin, line
            )
        document.lines[(*location, name)] = line
        _index(child, (*location, name), document)


def parse_yaml(text: str, origin: str | Path) -> Document:
    indexed = Document(None, origin, {})
    try:
        loader = _TextLoader(text)
        if (root := loader.get_single_node()) is None:
            return indexed
        _index(root, (), indexed)
        return Document(loader.construct_document(root), origin, indexed.lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        remedy = (
            "Indent with spaces, not tabs; put a plain space after a colon; put a path in 'single quotes'."
        )
        raise InputError(f"this is not valid YAML: {error.problem}. {remedy}", origin, line) from None
    except InputError:
        raise
    except RecursionError:
        raise InputError(
            f"this is over the limit of {MAX_DEPTH} levels. Close the brackets.", origin
        ) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError(
            f"this is not valid YAML: {str(error).splitlines()[0]}. Correct it.", origin
        ) from None


def read_yaml(path: Path) -> Document:
    lines, size = [], 0
    for line in iter_raw_lines(path):
        lines.append(line)
        if (size := size + len(line) + 1) > MAX_CHARACTERS:
            raise InputError(f"this is over the limit of {MAX_CHARACTERS:,} characters. Name a config.", path)
    return parse_yaml("\n".join(lines), path)
