"""Settings of factored translation."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from smtflow.settings.base import Settings
from smtflow.settings.corpus import ConfigPath, as_list
from smtflow.settings.lm import MAX_ORDER

Side = Literal["source", "target"]
WORD = "word"
INDUCED = ("lemma", "stem", "suffix", "class")
ONLY_GIVEN = ("tag", "features", "relation")
FACTORS = (WORD, *INDUCED, *ONLY_GIVEN)


class FactorMap(NamedTuple):
    """What `lemma+suffix -> word` says."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    @classmethod
    def parse(cls, written: str) -> Self:
        sides = [side.replace(",", "+").split("+") for side in written.replace("→", "->").split("->")]
        if len(sides) != 2 or not all(name.strip() for side in sides for name in side):
            raise ValueError(
                f"{written!r} is not two sides with an arrow. Write it as `lemma+suffix -> word`"
            )
        return cls(*(tuple(dict.fromkeys(map(check_factor, side))) for side in sides))

    def __str__(self) -> str:
        return " -> ".join("+".join(side) for side in self)


def check_factor(name: str) -> str:
    if name.strip() not in FACTORS:
        raise ValueError(f"{name.strip()!r} is not a factor. Choose from {', '.join(FACTORS)}")
    return name.strip()


def _without_empty(orders: Any) -> Any:
    """An empty entry lets a variant do without a model."""
    return {k: v for k, v in orders.items() if v is not None} if isinstance(orders, dict) else orders


_Factor = Annotated[str, AfterValidator(check_factor)]
_Written = Annotated[str, AfterValidator(lambda written: str(FactorMap.parse(written)))]
_Files = Annotated[tuple[ConfigPath, ...], BeforeValidator(as_list)]
_Order = Annotated[int, Field(ge=1, le=MAX_ORDER)]


class Annotations(Settings):
    source: _Files = ()
    """Files of CoNLL-U or `word|lemma|tag` text that hold source sentences of any set, in any order."""
    target: _Files = ()
    """The same for the target's training sentences."""


class AlignedFactors(Settings):
    source: _Factor = WORD
    """The source's factor that words are aligned on."""
    target: _Factor = WORD
    """The target's."""


class Step(Settings):
    translate: _Written | None = None
    """From factors of a source phrase to factors of a target phrase, as in `lemma -> lemma`."""
    generate: _Written | None = None
    """From factors of a target word to more of them, as in `lemma+suffix -> word`."""

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, step: Any) -> Any:
        if not isinstance(step, str):
            return step
        kind, colon, factors = step.partition(":")
        return {kind.strip(): factors} if colon else {}

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.translate is None) == (self.generate is None):
            raise ValueError("a step is either `translate: lemma -> lemma` or `generate: lemma -> word`")
        return self

    @property
    def factors(self) -> FactorMap:
        return FactorMap.parse(self.translate or self.generate or "")


class FactorPath(Settings):
    steps: tuple[Step, ...] = Field(min_length=1, max_length=10)
    """They start with a translation, and one of them makes `word`."""
    backoff: int | None = Field(default=None, ge=1)
    """Use the path only for phrases that the word table and earlier paths saw fewer times than this, so 1
    is for those that they lack. Left out, the path is an alternative for every phrase."""

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, path: Any) -> Any:
        if isinstance(path, str) or (isinstance(path, dict) and path.keys() & Step.model_fields.keys()):
            raise ValueError("this is a step, and a path is a list of them. Put the steps under `- steps:`")
        return {"steps": path} if isinstance(path, list | tuple) else path

    @field_validator("steps")
    @classmethod
    def _lead_to_words(cls, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        made: set[str] = set()
        for step in steps:
            inputs, outputs = step.factors
            if step.generate and (lacking := [name for name in inputs if name not in made]):
                raise ValueError(
                    f"`generate: {step.generate}` reads the target's {lacking[0]}, which no earlier step "
                    f"makes. Put a step such as `translate: {lacking[0]} -> {lacking[0]}` before it"
                )
            if again := [name for name in outputs if name in made]:
                raise ValueError(f"two steps make the target's {again[0]}. Take it out of `{step.factors}`")
            made.update(outputs)
        if WORD not in made:
            last = "+".join(name for step in steps for name in step.factors.outputs)
            raise ValueError(f"no step makes the target's word. End with `generate: {last} -> word`")
        return steps


_BY_LEMMA = FactorPath(steps=(Step(translate="lemma -> lemma"), Step(generate="lemma -> word")), backoff=5)


class FactorModelSettings(Settings):
    paths: tuple[FactorPath, ...] = (_BY_LEMMA,)
    """[Ways to translate a phrase](factors.md#paths) beside the word table, each a list of steps."""
    smoothing: Annotated[tuple[_Written, ...], BeforeValidator(as_list)] = ("word -> lemma",)
    """Also score every phrase pair by a table over each of these pairs of factors."""
    language_models: Annotated[dict[_Factor, _Order], BeforeValidator(_without_empty)] = Field(
        default={"lemma": 4}
    )
    """The order of a language model for each of these target factors, as in `{lemma: 4, tag: 7}`."""
    max_length: int = Field(default=3, ge=1, le=7)
    """The most words in a phrase over factors, on either side."""
    step_limit: int = Field(default=10, ge=1, le=30)
    """The likeliest outputs that a step tries for each input."""
    option_limit: int = Field(default=10, ge=1, le=100)
    """The most options that a path offers for a source phrase."""

    @field_validator("smoothing")
    @classmethod
    def _each_once(cls, maps: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(maps))

    @property
    def translations(self) -> list[FactorMap]:
        """Those of the paths' translation steps, each once."""
        return list(dict.fromkeys(step.factors for p in self.paths for step in p.steps if step.translate))

    @property
    def generations(self) -> list[FactorMap]:
        return list(dict.fromkeys(step.factors for p in self.paths for step in p.steps if step.generate))

    @property
    def smoothers(self) -> list[FactorMap]:
        return list(map(FactorMap.parse, self.smoothing))

    def _read(self, side: Side) -> set[str]:
        tables = self.translations + self.smoothers
        if side == "source":
            return {name for each in tables for name in each.inputs}
        return {name for each in tables + self.generations for name in each.outputs} | {*self.language_models}

    def needed(self, side: Side) -> tuple[str, ...]:
        """The factors other than `word` that a side's text must carry."""
        return tuple(name for name in FACTORS if name in self._read(side) and name != WORD)


class FactorSettings(FactorModelSettings):
    annotations: Annotations = Annotations()
    align: AlignedFactors = AlignedFactors()

    @field_validator("align", mode="before")
    @classmethod
    def _both_sides(cls, align: Any) -> Any:
        return {"source": align, "target": align} if isinstance(align, str) else align

    @model_validator(mode="after")
    def _annotation_is_there(self) -> Self:
        for side in ("source", "target"):
            lacking = [name for name in self.needed(side) if name in ONLY_GIVEN]
            if lacking and not getattr(self.annotations, side):
                raise ValueError(
                    f"the {side}'s {lacking[0]} comes only from annotated text. Name its files in "
                    f"`annotations.{side}`, or use one of {', '.join(INDUCED)}"
                )
        return self

    def _read(self, side: Side) -> set[str]:
        return super()._read(side) | {getattr(self.align, side)}
