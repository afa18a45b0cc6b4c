"""Settings of word alignment and of symmetrization."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from smtflow.settings.base import Settings

AlignmentModel = Literal["ibm1", "ibm2", "ibm2-table", "hmm"]
Heuristic = Literal["intersection", "union", "grow", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
Tension = Annotated[float, Field(ge=0, le=30)]

MAX_BACKOFF = 3
USUAL_THRESHOLD = 0.45
LEAST_THRESHOLD = 0.1
"""Less likely links are not kept."""


class AlignSettings(Settings):
    models: tuple[AlignmentModel, ...] = ("ibm1", "ibm2", "hmm")
    """The models to train in turn, as ibm1,ibm2,hmm. ibm2 is diagonal; ibm2-table has a position table."""

    ibm1_iterations: Annotated[int, Field(ge=1, le=100)] = 2
    """EM iterations of Model 1."""

    ibm2_iterations: Annotated[int, Field(ge=1, le=100)] | None = None
    """EM iterations of either Model 2. By default 4, or 1 before the HMM."""

    hmm_iterations: Annotated[int, Field(ge=1, le=100)] = 3
    """EM iterations of the HMM."""

    null_probability: Annotated[float, Field(ge=0, lt=1)] = 0.15
    """The prior probability that a word translates no word."""

    concentration: Annotated[float, Field(ge=0, le=10)] | Literal["fit"] = 0.15
    """Of the Dirichlet prior in Models 1 and 2. 0 gives plain EM; fit fits it under a vague Gamma prior."""

    share_counts: bool = True
    """Estimate both directions from the geometric mean of their counts for each pair of words."""

    initial_tension: Tension = 4.0
    """How strongly Model 2 favours the diagonal at first, within the bound. Each iteration fits it again."""

    max_tension: Tension | None = None
    """The bound, without which position comes to outweigh the words. By default 6, or 1 before the HMM."""

    lowercase: bool = True
    """Ignore case while aligning."""

    stem_length: Annotated[int, Field(ge=0, le=100)] = 5
    """Models 1 and 2 cut words without digits to this many characters. 0 keeps them whole."""

    backoff: Annotated[tuple[Annotated[int, Field(ge=1, le=100)], ...], Field(max_length=MAX_BACKOFF)] = (
        6,
        4,
        3,
    )
    """The HMM backs off from a word to its first characters, so many in turn. An empty list does without."""

    spelling: Annotated[float, Field(ge=0, le=100)] = 1.0
    """How much the HMM favours words that are spelt alike, in any two scripts. 0 ignores spelling."""

    @field_validator("models", mode="before")
    @classmethod
    def _split_at_commas(cls, models: Any) -> Any:
        if not models:
            raise ValueError("name at least one model, such as ibm1")
        names = [models] if isinstance(models, str) else models
        if not isinstance(names, list | tuple):
            return models
        return [part.strip() for name in names for part in str(name).split(",")]

    @field_validator("models")
    @classmethod
    def _hmm_comes_last(cls, models: tuple[AlignmentModel, ...]) -> tuple[AlignmentModel, ...]:
        if "hmm" in (models[0], *models[:-1]):
            raise ValueError("hmm starts from another model's links, and comes last. Write ibm1,ibm2,hmm")
        return models

    @property
    def last_ibm_model(self) -> AlignmentModel:
        return self.models[-2 if self.models[-1] == "hmm" else -1]

    # The HMM seldom undoes a link that it starts with, so Model 2 must not first pull them to the diagonal.
    @property
    def model2_iterations(self) -> int:
        return self.ibm2_iterations or (1 if "hmm" in self.models else 4)

    @property
    def tension_bound(self) -> float:
        usual = 1.0 if "hmm" in self.models else 6.0
        return usual if self.max_tension is None else self.max_tension


class SymmetrizeSettings(Settings):
    method: Heuristic | Literal["posterior"] | None = None
    """How to merge the two directions. By default posterior after the HMM, and else grow-diag-final-and."""

    threshold: Annotated[float, Field(ge=LEAST_THRESHOLD, le=1)] = USUAL_THRESHOLD
    """The least probability of a link that the method posterior keeps."""

    @model_validator(mode="after")
    def _threshold_has_a_use(self) -> Self:
        if self.method not in (None, "posterior") and self.threshold != USUAL_THRESHOLD:
            raise ValueError(f"{self.method} has no threshold. Leave it out, or choose the method posterior")
        return self

    def resolved(self, after_hmm: bool) -> Self:
        """With the method named."""
        usual = "posterior" if after_hmm or self.threshold != USUAL_THRESHOLD else "grow-diag-final-and"
        return self.model_copy(update={"method": self.method or usual})
