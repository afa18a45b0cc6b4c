"""From a config file and overrides to the resolved config of each experiment."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from smtflow.core.errors import InputError
from smtflow.experiment.config_errors import first_fault
from smtflow.experiment.config_file import Document, Location, parse_yaml, read_yaml
from smtflow.experiment.store import RESERVED_NAMES
from smtflow.settings.config import Config

MAIN = "main"
_EXPERIMENTS = "experiments"
_NAME = re.compile(r"\w[\w.=+-]*")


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
        result = _merged(result, value)
    return result


def _merged(base: Any, override: Any) -> Any:
    """Mappings merge key by key; anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(override, dict)):
        return override
    return base | {key: _merged(base.get(key), value) for key, value in override.items()}


def _layer(values: Any, document: Document, location: Location = ()) -> Layer:
    if not isinstance(values, dict | None):
        raise document.error("expected settings here, as in `lm: {order: 3}`.", location)
    return Layer(_nested(values or {}), document, location)


def parse_override(assignment: str) -> Layer:
    """`lm.order=3`, as `--set` takes it."""
    key, equals, value = assignment.partition("=")
    origin = f"--set {assignment}"
    if not (key.strip() and equals):
        raise InputError("expected KEY=VALUE, as in `--set lm.order=3`.", origin)
    return _layer({key.strip(): parse_yaml(value, origin).values}, Document(None, origin, {}))


def override_layer(values: Mapping[str, Any], origin: str) -> Layer:
    return _layer(dict(values), Document(None, origin, {}))


def file_layer(path: Path) -> Layer:
    if not path.exists():
        raise InputError("no such file. Name a config, or write one with `smtflow init DIR`.", path)
    document = read_yaml(path)
    return _layer(document.values, document)


def _depth_reached(values: Any, location: Location) -> int:
    for depth, part in enumerate(location):
        if isinstance(values, dict) and part not in values:
            return depth
        if not isinstance(values, dict):
            break
        values = values[part]
    return len(location)


def _resolve(layers: Sequence[Layer], folder: Path) -> Config:
    values: dict[str, Any] = {}
    for layer in layers:
        values = _merged(values, layer.values)
    # A heading with nothing under it, as when its lines are commented out, means the defaults.
    given = {
        k: v for k, v in values.items() if k != _EXPERIMENTS and not (v is None and k in Config.model_fields)
    }
    try:
        return Config.model_validate(given, context={"base": folder})
    except ValidationError as error:
        message, location = first_fault(Config, error, [_EXPERIMENTS])
    depths = [_depth_reached(layer.values, location) for layer in layers]
    culprit = [layer for layer, depth in zip(layers, depths, strict=True) if depth == max(depths)]
    layer = culprit[-1] if max(depths) else layers[0]
    raise layer.document.error(message, (*layer.location, *location))


def _variant_layers(layers: Sequence[Layer]) -> dict[str, list[Layer]]:
    variants: dict[str, list[Layer]] = {MAIN: []}
    for layer in (layer for layer in layers if _EXPERIMENTS in layer.values):
        named = layer.values[_EXPERIMENTS]
        if not isinstance(named, dict | None):
            example = "`trigram: {lm: {order: 3}}`"
            raise layer.document.error(f"give each experiment a name, as in {example}.", (_EXPERIMENTS,))
        if not named:
            variants = {MAIN: []}
        for name, values in (named or {}).items():
            location = (_EXPERIMENTS, name)
            if not _NAME.fullmatch(str(name)) or str(name).lower() in {MAIN, *RESERVED_NAMES}:
                rule = f"Use letters, digits and `_.-`, and none of: {', '.join([MAIN, *RESERVED_NAMES])}."
                raise layer.document.error(f"{name!r} cannot name an experiment's folder. {rule}", location)
            variants.setdefault(name, []).append(_layer(values, layer.document, location))
    return variants


def load_experiments(path: Path, overrides: Sequence[Layer] = ()) -> dict[str, Config]:
    """`main` and its variants. The overrides change the file's settings; a variant's own come last."""
    layers = [file_layer(path), *overrides]
    folder = path.absolute().parent
    return {name: _resolve([*layers, *own], folder) for name, own in _variant_layers(layers).items()}
