"""Where the text comes from."""

import io
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from smtflow.settings.base import Settings


def _resolve(path: Path, info: ValidationInfo) -> Path:
    try:
        return Path((info.context or {}).get("base", ""), path.expanduser())
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is nobody's home folder. Write the path in full") from None


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


ConfigPath = Annotated[Path, AfterValidator(_resolve)]
"""A path that may start with `~`. A relative one starts at `base`, if the validation context has that."""


class CorpusEntry(Settings):
    """One body of parallel text: `source` and `target`, or `file`, or `package`."""

    source: ConfigPath | None = None
    """The source text: a file, or with `unit: document` a file or a folder."""
    target: Annotated[tuple[ConfigPath, ...], BeforeValidator(_as_list)] = ()
    """Its translation. For dev and test, this may be a list of references."""
    unit: Literal["sentence", "document"] = "sentence"
    """`sentence`: the two sides match line for line. `document`: their sentences must be aligned first."""
    encoding: str = "utf-8"
    """The encoding of `source` and `target`."""
    file: ConfigPath | None = None
    """A PO catalog, which holds both languages."""
    package: str | None = None
    """An installed Python package that has PO catalogs, by the name that imports it."""

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not a text encoding. Try utf-8, utf-16 or cp1252") from None
        return encoding

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        given = [key for key in ("source", "target", "file", "package") if getattr(self, key)]
        if given not in (["source", "target"], ["file"], ["package"]):
            found = " and ".join(f"`{key}`" for key in given) or "none of them"
            raise ValueError(
                f"an entry needs `source` and `target`, or `file`, or `package`; this has {found}"
            )
        if not self.source and (self.unit, self.encoding) != ("sentence", "utf-8"):
            raise ValueError(f"`unit` and `encoding` go with `source` and `target`, not with `{given[0]}`")
        return self


def _check_training(entry: CorpusEntry) -> CorpusEntry:
    if len(entry.target) > 1:
        raise ValueError("training text has one `target`. Write an entry for each translation")
    return entry


def _check_evaluation(entry: CorpusEntry) -> CorpusEntry:
    if entry.unit == "document":
        raise ValueError("dev and test sets must match line for line. Leave out `unit: document`")
    return entry


_TrainingEntry = Annotated[CorpusEntry, AfterValidator(_check_training)]
_EvaluationEntry = Annotated[CorpusEntry, AfterValidator(_check_evaluation)]


class CorpusSettings(Settings):
    train: Annotated[tuple[_TrainingEntry, ...], BeforeValidator(_as_list)]
    """The parallel text to learn from."""
    dev: _EvaluationEntry | None = None
    """The text to tune on. Left out, it is held out of `train`."""
    test: dict[str, _EvaluationEntry] = Field(default_factory=dict)
    """The test sets, each under a name. Left out, one is held out of `train`."""

    @field_validator("train")
    @classmethod
    def _check_train(cls, entries: tuple[CorpusEntry, ...]) -> tuple[CorpusEntry, ...]:
        if not entries:
            raise ValueError("name some text to train on, as in `- {source: train.de, target: train.en}`")
        return entries

    @field_validator("test", mode="before")
    @classmethod
    def _check_test_names(cls, sets: Any) -> Any:
        if not isinstance(sets, dict):
            return {} if sets is None else sets
        for name, entry in sets.items():
            if name in CorpusEntry.model_fields and isinstance(entry, str | list):
                raise ValueError(
                    "give each test set a name, as in `news: {source: test.de, target: test.en}`"
                )
            if not re.fullmatch(r"\w[\w.-]*", str(name)):
                raise ValueError(f"{name!r} will name a file. Use letters, digits, `_`, `-` and `.`")
        # YAML reads a name such as 2016 as a number.
        return {str(name): entry for name, entry in sets.items()}
