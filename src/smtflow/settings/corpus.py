"""Where the text comes from."""

import io
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from smtflow.settings.base import Settings

Format = Literal["tsv", "csv", "jsonl", "pipes", "tmx", "xliff", "po"]

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "tsv": (".tsv", ".tab"),
    "csv": (".csv",),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "tmx": (".tmx",),
    "xliff": (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"),
    "po": (".po", ".pot"),
}
_TABLE_OPTIONS = ("encoding", "columns", "header", "delimiter", "quoting")
_OPTIONS = {
    "tsv": _TABLE_OPTIONS,
    "csv": _TABLE_OPTIONS,
    "jsonl": ("encoding", "columns"),
    "pipes": ("encoding",),
}


def resolve_path(path: Path, info: ValidationInfo) -> Path:
    try:
        return Path((info.context or {}).get("base", ""), path.expanduser())
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is nobody's home folder. Write the path in full") from None


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


ConfigPath = Annotated[Path, AfterValidator(resolve_path)]
"""A path that may start with `~`. A relative one starts at `base`, if the validation context has that."""


def _path_or_url(value: Any, info: ValidationInfo) -> Path | str:
    if not isinstance(value, str | Path) or not value:
        raise ValueError("expected a path or a URL")
    if isinstance(value, Path) or not re.match(r"[A-Za-z][\w+.-]+://", value):
        return resolve_path(Path(value), info)
    if urlsplit(value).scheme not in ("http", "https") or not urlsplit(value).hostname:
        raise ValueError(f"{value} is not an http or https address. Download the file, and name its path")
    return value


Place = Annotated[Path | str, PlainValidator(_path_or_url)]
"""A `ConfigPath`, or a URL, which stays a string."""


def file_name(place: Path | str) -> str:
    return place.name if isinstance(place, Path) else unquote(urlsplit(place).path).rpartition("/")[2]


class FileSettings(Settings):
    """How to read a file that holds both languages. Most files need none of these."""

    format: Format | None = None
    """The format of `file`, if its suffix does not say. `pipes` is `source ||| target`."""
    encoding: str = "utf-8"
    """The encoding of the text. TMX, XLIFF and PO files declare their own."""
    columns: tuple[str, ...] = ()
    """The source's and the target's column, by name or by number from 1; in JSON Lines, their keys.
    Left out, they are found by language."""
    header: int | None = Field(default=None, ge=0)
    """The line of a table's header, or 0 if it has none. Left out, it is the row that names the columns."""
    delimiter: str | None = None
    """The character between a table's cells, or `tab`. Left out, the first rows decide."""
    quoting: bool | None = None
    """Whether double quotes enclose a table's cells. Left out, they do in CSV, and in a spreadsheet's TSV."""

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not a text encoding. Try utf-8, utf-16 or cp1252") from None
        return encoding

    @field_validator("columns", mode="before")
    @classmethod
    def _check_columns(cls, value: Any) -> tuple[str, ...]:
        names = [str(name) for name in as_list(value)]
        names = [name.strip() for name in (names[0].split(",") if len(names) == 1 else names)]
        if names and (len(names) != 2 or names[0] == names[1] or not all(name.strip("0") for name in names)):
            raise ValueError("needs two different columns, by name or by number from 1, as in `2,3`")
        return tuple(names)

    @field_validator("header", mode="before")
    @classmethod
    def _read_header(cls, value: Any) -> Any:
        return {"true": 1, "yes": 1, "false": 0, "no": 0}.get(str(value).lower(), value)

    @field_validator("delimiter")
    @classmethod
    def _check_delimiter(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", r"\t"):
            return "\t"
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '" \r\n'):
            raise ValueError("needs one character other than a quote or a space, such as ';' or `tab`")
        return delimiter


class CorpusEntry(FileSettings):
    """One body of parallel text: `source` and `target`, or `file`, or `package`."""

    source: Place | None = None
    """The source text: a file, or with `unit: document` a file or a folder."""
    target: Annotated[tuple[Place, ...], BeforeValidator(as_list)] = ()
    """Its translation. For dev and test, this may be a list of references."""
    unit: Literal["sentence", "document"] = "sentence"
    """`sentence`: the two sides match line for line. `document`: their sentences must be aligned first."""
    file: Place | None = None
    """A file that holds both languages, in one of the [formats](formats.md)."""
    package: str | None = None
    """An installed Python package that has PO catalogs, by the name that imports it."""
    sha256: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    """Any file may be an http or https URL. This is its checksum, or a list of them, the source's first."""

    @property
    def places(self) -> list[Path | str]:
        return [place for place in (self.file, self.source, *self.target) if place]

    @property
    def urls(self) -> list[str]:
        return [place for place in self.places if isinstance(place, str)]

    @property
    def file_format(self) -> Format | None:
        """None if only the file's first line can tell."""
        if self.format or not self.file:
            return self.format
        name = re.sub(r"\.(gz|bz2|xz)$", "", file_name(self.file).lower())
        by_suffix = next((each for each, suffixes in _SUFFIXES.items() if name.endswith(suffixes)), None)
        is_table = self.header is not None or self.delimiter or self.quoting is not None
        return by_suffix or ("tsv" if is_table else None)

    @field_validator("sha256")
    @classmethod
    def _check_digits(cls, checksums: tuple[str, ...]) -> tuple[str, ...]:
        for checksum in checksums:
            if not re.fullmatch("[0-9A-Fa-f]{64}", checksum):
                raise ValueError(f"{checksum!r} is not 64 hexadecimal digits. Copy what `sha256sum` prints")
        return tuple(map(str.lower, checksums))

    def _check_options(self, form: str) -> None:
        if self.file:
            allowed = ("format", *_OPTIONS.get(self.file_format or "tsv", ()))
            form = f"a `file` in {str(self.file_format).upper()}"
        else:
            allowed = ("encoding", "unit") if self.source else ()
        for key in (*FileSettings.model_fields, "unit"):
            if key not in allowed and getattr(self, key) != CorpusEntry.model_fields[key].default:
                raise ValueError(f"`{key}` has no meaning for {form}. Leave it out")

    def _check_urls(self) -> None:
        if self.sha256 and not self.urls:
            raise ValueError("`sha256` goes with a URL, and this entry has none. Leave it out")
        if len(self.urls) != len(self.sha256):
            wanted = "the URL's checksum" if len(self.urls) == 1 else f"{len(self.urls)} checksums, in order"
            raise ValueError(
                f"`sha256` needs {wanted}, but has {len(self.sha256) or 'none'}. "
                f"`curl -L '{self.urls[0]}' | sha256sum` prints one"
            )

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        given = [key for key in ("source", "target", "file", "package") if getattr(self, key)]
        found = " and ".join(f"`{key}`" for key in given) or "none of them"
        if given not in (["source", "target"], ["file"], ["package"]):
            raise ValueError(
                f"an entry needs `source` and `target`, or `file`, or `package`; this has {found}"
            )
        self._check_options(found)
        self._check_urls()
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


class GoldSettings(Settings):
    """Sentence pairs with known word links."""

    source: ConfigPath
    """Source text, a sentence a line, with spaces between the words that the links count."""
    target: ConfigPath
    """Its translation, likewise."""
    links: ConfigPath
    """A line for each pair, with sure links as `0-0` and possible ones as `1?2`: from 0, source first."""


class CorpusSettings(Settings):
    train: Annotated[tuple[_TrainingEntry, ...], BeforeValidator(as_list)]
    """The parallel text to learn from."""
    monolingual: Annotated[tuple[ConfigPath, ...], BeforeValidator(lambda value: as_list(value or []))] = ()
    """Files of raw text in the target language, a sentence a line, for a further language model."""
    dev: _EvaluationEntry | None = None
    """The text to tune on. Left out, it is held out of `train`."""
    test: dict[str, _EvaluationEntry] = Field(default_factory=dict)
    """The test sets, each under a name. Left out, one is held out of `train`."""
    gold: GoldSettings | None = None
    """Pairs with known word links, on which the report scores the word aligner."""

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
