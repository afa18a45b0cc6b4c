"""Settings of word alignment and of symmetrization."""

from typing import Annotated, Literal

from pydantic import Field

from smtflow.settings.base import Settings

AlignmentModel = Literal["ibm1", "ibm2", "ibm2-table"]
Heuristic = Literal["intersection", "union", "grow", "grow-diag", "grow-diag-final", "grow-diag-final-and"]

MAX_TENSION = 30.0


class AlignSettings(Settings):
    models: Annotated[tuple[AlignmentModel, ...], Field(min_length=1)] = ("ibm1", "ibm2")
    """The models to train, each from the one before. ibm2 is diagonal; ibm2-table has a position table."""

    ibm1_iterations: Annotated[int, Field(ge=1, le=100)] = 2
    """EM iterations of Model 1."""

    ibm2_iterations: Annotated[int, Field(ge=1, le=100)] = 5
    """EM iterations of either Model 2."""

    null_probability: Annotated[float, Field(ge=0, lt=1)] = 0.08
    """The prior probability that a word translates no word."""

    concentration: Annotated[float, Field(ge=0, le=10)] = 0.01
    """Of the Dirichlet prior on translations, for variational Bayes. 0 gives plain EM."""

    initial_tension: Annotated[float, Field(ge=0, le=MAX_TENSION)] = 4.0
    """How strongly Model 2 favours the diagonal at first. Each iteration fits it again."""

    lowercase: bool = True
    """Ignore case while aligning."""

    stem_length: Annotated[int, Field(ge=0, le=100)] = 0
    """Cut words without digits to this many characters while aligning. 0 keeps them whole."""


class SymmetrizeSettings(Settings):
    method: Heuristic = "grow-diag-final-and"
    """How to merge the links of the two directions."""
