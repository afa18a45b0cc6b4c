"""Settings of word alignment and of symmetrization."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from smtflow.settings.base import Settings

AlignmentModel = Literal["ibm1", "ibm2", "ibm2-table"]
Heuristic = Literal["intersection", "union", "grow", "grow-diag", "grow-diag-final", "grow-diag-final-and"]
Tension = Annotated[float, Field(ge=0, le=30)]


class AlignSettings(Settings):
    models: tuple[AlignmentModel, ...] = ("ibm1", "ibm2")
    """The models to train in turn, as ibm1,ibm2. ibm2 is diagonal; ibm2-table has a position table."""

    ibm1_iterations: Annotated[int, Field(ge=1, le=100)] = 2
    """EM iterations of Model 1."""

    ibm2_iterations: Annotated[int, Field(ge=1, le=100)] = 4
    """EM iterations of either Model 2."""

    null_probability: Annotated[float, Field(ge=0, lt=1)] = 0.15
    """The prior probability that a word translates no word."""

    concentration: Annotated[float, Field(ge=0, le=10)] = 0.15
    """Of the Dirichlet prior on translations, for variational Bayes. 0 gives plain EM."""

    share_counts: bool = True
    """Estimate both directions from the geometric mean of their counts for each pair of words."""

    initial_tension: Tension = 4.0
    """How strongly Model 2 favours the diagonal at first. Each iteration fits it again."""

    max_tension: Tension = 6.0
    """The bound on the tension. Left free, it grows until position outweighs the words."""

    lowercase: bool = True
    """Ignore case while aligning."""

    stem_length: Annotated[int, Field(ge=0, le=100)] = 5
    """Cut words without digits to this many characters while aligning. 0 keeps them whole."""

    @field_validator("models", mode="before")
    @classmethod
    def _split_at_commas(cls, models: Any) -> Any:
        if not models:
            raise ValueError("name at least one model, such as ibm1")
        names = [models] if isinstance(models, str) else models
        if not isinstance(names, list | tuple):
            return models
        return [part.strip() for name in names for part in str(name).split(",")]


class SymmetrizeSettings(Settings):
    method: Heuristic = "grow-diag-final-and"
    """How to merge the links of the two directions."""
