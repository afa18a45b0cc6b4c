"""Settings laid over one another: the config file, then overrides, then a variant's own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from smtflow.core.errors import InputError
from smtflow.experiment.config_errors import first_fault
from smtflow.experiment.config_file import Document, Location, parse_yaml, read_yaml
from smtflow.settings.config import Config

VARIANT_KEYS = ("experiments", "grid", "learning_curve", "seeds")
"""Top-level keys that make experiments, and so are no setting of any one."""


class Layer(NamedTuple):
    """Settings to lay over earlier ones, and where they were written."""

    values: dict[str, Any]
    document: Document
    location: Location = ()


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Spell out dotted keys: `{"lm.order": 3}` is `{"lm": {"order": 3}}`."""
    result: dict[str, Any] = {}
    for key, value in values.items():
        for part in reversed(str(key).split(".")):
            value = {part: value}
        result = merged(result, value)
    return result


def merged(base: Any, override: Any) -> Any:
    """Mappings merge key by key; anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return base | {key: merged(base.get(key), value) for key, value in override.items()}


def make_layer(values: Any, document: Document, location: Location = ()) -> Layer:
    if not isinstance(values, dict | None):
        raise document.error("expected settings here, as in `lm: {order: 3}`.", location)
    settings = _nested(values or {})
    for key in (*VARIANT_KEYS, "combine") if location else ():
        if key in settings:
            raise document.error(f"`{key}` goes at the top level, not inside a variant.", (*location, key))
    return Layer(settings, document, location)


def parse_override(assignment: str) -> Layer:
    """`lm.order=3`, as `--set` takes it."""
    key, equals, value = assignment.partition("=")
    origin = f"--set {assignment}"
    if not (key.strip() and equals):
        raise InputError("expected KEY=VALUE, as in `--set lm.order=3`.", origin)
    return make_layer({key.strip(): parse_yaml(value, origin).values}, Document(None, origin, {}))


def override_layer(values: Mapping[str, Any], origin: str) -> Layer:
    return make_layer(dict(values), Document(None, origin, {}))


def file_layer(path: Path) -> Layer:
    if not path.exists():
        raise InputError("no such file. Name a config, or write one with `smtflow init DIR`.", path)
    document = read_yaml(path)
    return make_layer(document.values, document)


def _depth_reached(values: Any, location: Location) -> int:
    for depth, part in enumerate(location):
        if isinstance(values, dict) and part not in values:
            return depth
        if not isinstance(values, dict):
            break
        values = values[part]
    return len(location)


def resolve(layers: Sequence[Layer], folder: Path) -> Config:
    """A fault is blamed on the last layer that sets the faulty key."""
    values: dict[str, Any] = {}
    for layer in layers:
        values = merged(values, layer.values)
    # A heading with nothing under it, as when its lines are commented out, means the defaults.
    empty = [key for key in Config.model_fields if values.get(key) is None]
    given = {key: value for key, value in values.items() if key not in (*VARIANT_KEYS, *empty)}
    try:
        return Config.model_validate(given, context={"base": folder})
    except ValidationError as error:
        message, location = first_fault(Config, error, VARIANT_KEYS)
    depths = [_depth_reached(layer.values, location) for layer in layers]
    deepest = [layer for layer, depth in zip(layers, depths, strict=True) if depth == max(depths)]
    culprit = deepest[-1] if max(depths) else layers[0]
    raise culprit.document.error(message, (*culprit.location, *location))
