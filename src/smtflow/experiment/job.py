"""A job is one run of one step. Its key hashes all that shapes its output, and nothing else."""

import hashlib
import json
import unicodedata
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from smtflow.core.sources import imported_libraries, source_digest

# The distributions whose version can change a result, by the name that imports them.
SHAPING_LIBRARIES = {
    "anyascii": "anyascii",
    "babel": "babel",
    "jinja2": "jinja2",
    "lxml": "lxml",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "regex": "regex",
    "sacrebleu": "sacrebleu",
    "scipy": "scipy",
    "sentencex": "sentencex",
    "translate": "translate-toolkit",
}

# The scripts that do parts of a step when it is sharded. They are in its key whether it is or not.
PART_STEPS = {
    "align_sentences": ("fit_sentence_model", "align_sentences_shard"),
    "prepare_corpus": ("tokenize_shard",),
    "align_words": ("start_alignment", "expect_shard", "maximise_round"),
    "extract_phrases": ("count_phrases_shard",),
    "generate_nbest": ("decode_shard",),
}

PLUGIN = "plugin"
"""The entry of an input that is a user's code holds its name under this key."""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@cache
def library_version(library: str) -> str:
    return version(SHAPING_LIBRARIES[library])


@dataclass(frozen=True)
class Input:
    """Text from outside the store: one entry of the config's `corpus`."""

    entry: dict[str, Any]
    languages: list[str]
    files: dict[str, str]
    """The SHA-256 of each file that the job depends on, by its absolute path."""
    content: dict[str, Any]
    """What decides the text that is read: hashes, formats and options, but no paths."""
    sentences: int
    characters: int


@dataclass(frozen=True)
class Share:
    """Which part of a sharded job this is. A part serves one job, so it can go once that has read it."""

    whole: str
    """That job's address."""
    shards: int
    shard: int | None = None
    """From 0; None for a part that is done once for all shards."""
    round: int | None = None
    """Of EM, from 1."""


@dataclass(frozen=True)
class Job:
    step: str
    settings: dict[str, Any] = field(default_factory=dict)
    """JSON values, under their keys in the config."""
    parents: dict[str, str] = field(default_factory=dict)
    """The addresses of the results that it reads, by role."""
    inputs: dict[str, Input] = field(default_factory=dict)
    training_characters: int = 0
    sentences: int = 0
    nbest: int = 0
    """How much text it trains on and translates. These size its resources, and stay out of the key."""
    parts: dict[str, list[str]] = field(default_factory=dict)
    """The addresses of the parts that it reads, by role. They stay out of the key: they change no byte."""
    share: Share | None = None
    """Set if it is itself a part."""
    memory_mb: int = 0
    """The budget of a step that spills to disk. It changes no byte, so it stays out of the key."""

    @property
    def plugins(self) -> dict[str, Input]:
        """The inputs that are a user's code, which the job may run."""
        return {name: code for name, code in self.inputs.items() if PLUGIN in code.entry}

    @cached_property
    def identity(self) -> dict[str, Any]:
        modules = [f"smtflow.steps.{step}" for step in (self.step, *PART_STEPS.get(self.step, ()))]
        libraries = sorted(set().union(*map(imported_libraries, modules)) & SHAPING_LIBRARIES.keys())
        versions = {SHAPING_LIBRARIES[library]: library_version(library) for library in libraries}
        # Else an edit to the aligner would rerun every step, for a filter that is seldom on.
        is_unfiltered = self.step == "prepare_corpus" and "prepare.aligner" not in self.inputs
        unused = ("smtflow.align.",) if is_unfiltered else ()
        return {
            "step": self.step,
            "settings": self.settings,
            "inputs": {name: text.content for name, text in self.inputs.items()},
            "parents": self.parents,
            "code": digest([source_digest(module, unused) for module in modules]),
            "versions": versions | {"Unicode": unicodedata.unidata_version},
        } | ({"share": asdict(self.share)} if self.share else {})

    @cached_property
    def address(self) -> str:
        """`<step>/<key>`: its result's folder in the store."""
        return f"{self.step}/{digest(self.identity)}"

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        fields["inputs"] = {name: Input(**text) for name, text in fields["inputs"].items()}
        fields["share"] = fields["share"] and Share(**fields["share"])
        return cls(**fields)
