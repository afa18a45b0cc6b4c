"""Settings of tuning."""

from pydantic import Field

from smtflow.settings.base import Settings


class FitSettings(Settings):
    regularization: float = Field(default=1.0, gt=0)
    """How firmly weights are held to the initial ones. The hold weakens as the dev set grows."""

    seed: int | None = Field(default=None, ge=0)
    """Seeds the point from which the optimiser starts. By default it is the experiment's seed."""


class TuneSettings(FitSettings):
    max_rounds: int = Field(default=10, ge=1)
    """The most times to decode the dev set. With 1, the initial weights are kept."""

    min_gain: float = Field(default=0.1, ge=0)
    """Stop once new weights promise less than this many BLEU points over the best round."""
