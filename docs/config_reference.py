"""Writes config.md from the settings: `python docs/config_reference.py`. A test keeps the two equal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from smtflow.experiment.config_errors import settings_class
from smtflow.settings.config import Config
from smtflow.settings.corpus import CorpusEntry, GoldSettings

PAGE = Path(__file__).with_name("config.md")
INTRODUCTION = """# Config reference

<!-- Written by config_reference.py from the settings classes. -->

Only `source`, `target` and `corpus.train` are needed. Paths are relative to the config file. Variants and
overrides are described in [Experiments](experiments.md).
"""


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _row(key: str, field: FieldInfo) -> str:
    default = (
        to_jsonable_python(field.get_default(call_default_factory=True)) if not field.is_required() else None
    )
    shown = yaml.safe_dump(default, default_flow_style=True, width=200).split("\n")[0]
    meaning = " ".join(str(field.description).split())
    if choices := _choices(field.annotation):
        meaning += f" Choices: {', '.join(f'`{choice}`' for choice in choices)}."
    return f"| `{key}` | {'' if default in (None, [], {}) else f'`{shown}`'} | {meaning} |"


def _table(title: str, model: type[BaseModel]) -> Iterator[str]:
    yield from (f"## {title}", "", "| Key | Default | Meaning |", "|---|---|---|")
    yield from (_row(key, field) for key, field in model.model_fields.items() if field.description)
    yield ""


def render() -> str:
    lines = [INTRODUCTION, *_table("Top level", Config)]
    for key, field in Config.model_fields.items():
        if section := settings_class(field.annotation):
            lines += _table(f"`{key}`", section)
        if key == "corpus":
            lines += _table("An entry of `corpus`", CorpusEntry)
            lines += _table("`corpus.gold`", GoldSettings)
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
