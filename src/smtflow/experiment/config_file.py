"""A config's YAML, as plain values that remember their lines."""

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


def _index(node: yaml.Node, location: Location, document: Document) -> None:
    if len(document.lines) > MAX_VALUES or len(location) > MAX_DEPTH:
        limits = f"{MAX_VALUES:,} values and {MAX_DEPTH} levels"
        raise document.error(f"this is over the limit of {limits}. Look for aliases that nest.", location[:1])
    children: list[tuple[str | int, yaml.Node, yaml.Node]] = []
    if isinstance(node, yaml.SequenceNode):
        children = [(position, item, item) for position, item in enumerate(node.value)]
    elif isinstance(node, yaml.MappingNode):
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
            "Indent with spaces, not tabs; put a space after each colon; quote a path with 'single quotes'."
        )
        raise InputError(f"this is not valid YAML: {error.problem}. {remedy}", origin, line) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(
            f"this is not valid YAML: {str(error).splitlines()[0]}. Correct it.", origin
        ) from None


def read_yaml(path: Path) -> Document:
    return parse_yaml("\n".join(iter_raw_lines(path)), path)
