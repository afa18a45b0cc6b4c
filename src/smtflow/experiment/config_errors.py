"""Pydantic's findings, reworded for the person who wrote the config."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from smtflow.experiment.config_file import Location


def dotted(location: Location) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")


def settings_class(annotation: Any) -> type[BaseModel] | None:
    """The settings that a field holds, whether alone, optional, or in a list or mapping."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(settings_class, get_args(annotation))), None)


def setting_keys(model: type[BaseModel]) -> Iterator[str]:
    """The dotted key of every setting under `model`."""
    for name, field in model.model_fields.items():
        inner = settings_class(field.annotation)
        yield from (f"{name}.{key}" for key in setting_keys(inner)) if inner else [name]


def _unknown_key(root: type[BaseModel], location: Location, other_keys: Sequence[str]) -> str:
    model = root
    for part in location[:-1]:
        if part in model.model_fields:
            model = settings_class(model.model_fields[str(part)].annotation) or model
    key = str(location[-1]).lower()
    beside = [*model.model_fields, *(other_keys if model is root else ())]
    # A known key in the wrong place is usually a slip of indentation.
    elsewhere = [full for full in (*root.model_fields, *setting_keys(root)) if f".{full}".endswith(f".{key}")]
    near = [dotted((*location[:-1], name)) for name in get_close_matches(key, beside, 1)] or elsewhere
    remedy = f"Did you mean `{'` or `'.join(near)}`?" if near else f"The keys here are: {', '.join(beside)}."
    return f"unknown key `{dotted(location)}`. {remedy}"


def first_fault(
    root: type[BaseModel], error: ValidationError, other_keys: Sequence[str]
) -> tuple[str, Location]:
    """A message and its place. A mistyped key comes first, since it also makes the right one missing."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location, name = fault["loc"], f"`{dotted(fault['loc'])}`"
    if fault["type"] == "extra_forbidden":
        return _unknown_key(root, location, other_keys), location
    if fault["type"] == "missing":
        return f"{name} is missing. Add it; `smtflow init` writes an example.", location
    if fault["type"] == "value_error":
        return f"{name}: {fault['ctx']['error']}.", location
    wanted = {
        "model_type": "should hold keys, as in `{key: value}`",
        "dict_type": "should hold keys, as in `{key: value}`",
        "tuple_type": "should be a list, as in `[a, b]`",
        "string_pattern_mismatch": "should be a language code, such as de or pt-BR",
    }.get(fault["type"], fault["msg"].removeprefix("Input ").split(", unable to")[0])
    found = "empty" if fault["input"] is None else repr(fault["input"])[:60]
    return f"{name} {wanted}, but is {found}. Correct it.", location
