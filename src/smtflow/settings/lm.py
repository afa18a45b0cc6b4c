"""Settings of the language model."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo

from smtflow.settings.base import Settings
from smtflow.settings.corpus import as_list, resolve_path

MAX_ORDER = 100
MAX_CLASSES = 2000
DEFAULT_MEMORY_MB = 100
TRAIN, MONOLINGUAL = "train", "monolingual"
"""The texts of a config's `corpus` that a further language model can name."""


class LanguageModelSettings(Settings):
    order: int = Field(default=5, ge=1, le=MAX_ORDER)
    """Words in the longest n-gram."""
    memory_mb: int = Field(default=DEFAULT_MEMORY_MB, ge=1, le=100_000_000)
    """The memory to count n-grams in, for every such model; the rest wait on disk. It changes no result."""


class ClassModelSettings(Settings):
    count: int = Field(default=200, ge=0, le=MAX_CLASSES)
    """Word classes to induce for a second language model; 0 does without it."""
    order: int = Field(default=6, ge=1, le=MAX_ORDER)
    """Classes in its longest n-gram."""


class OperationModelSettings(Settings):
    order: int = Field(default=5, ge=0, le=MAX_ORDER)
    """Operations in the longest n-gram of the operation sequence model; 0 does without it."""


def _text_or_path(value: Any, info: ValidationInfo) -> Path | str:
    if not isinstance(value, str | Path) or not value:
        raise ValueError(f"expected `{TRAIN}`, `{MONOLINGUAL}` or a path")
    return value if value in (TRAIN, MONOLINGUAL) else resolve_path(Path(value), info)


_Texts = tuple[Annotated[Path | str, PlainValidator(_text_or_path)], ...]


class ExtraModelSettings(Settings):
    order: int | None = Field(default=None, ge=1, le=MAX_ORDER)
    """Words in the longest n-gram. Left out, it is `lm.order`."""
    classes: int = Field(default=0, ge=0, le=MAX_CLASSES)
    """Make it a model over this many word classes, induced from its text; 0 keeps the words."""
    text: Annotated[_Texts, BeforeValidator(as_list), Field(min_length=1)] = (TRAIN,)
    """What it learns from: any of `train`, `monolingual`, and files of raw text in the target language."""


def _check_names(models: Any) -> Any:
    if not isinstance(models, dict):
        return models
    for name, model in models.items():
        if name in ExtraModelSettings.model_fields and not isinstance(model, dict):
            raise ValueError("give each model a name, as in `news: {text: news.en}`")
        if not re.fullmatch("[a-z0-9][a-z0-9-]{0,99}", str(name)):
            raise ValueError(f"{name!r} will name a feature and a folder. Use a to z, digits and `-`")
    # An empty entry lets a variant do without a model.
    return {name: model for name, model in models.items() if model is not None}


ExtraModels = Annotated[dict[str, ExtraModelSettings], BeforeValidator(_check_names)]
