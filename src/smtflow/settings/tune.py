"""Settings of tuning: of one fit, of the rounds around it, and of the search in those rounds."""

from typing import Literal

from pydantic import Field

from smtflow.settings.base import Settings
from smtflow.settings.evaluate import MetricName

Method = Literal["expected_bleu", "mert", "pro", "mira"]


class FitSettings(Settings):
    method: Method = "expected_bleu"
    """The optimiser: expected_bleu, mert, pro or mira. Each works with either metric."""

    metric: MetricName = "bleu"
    """What to raise: bleu or chrf."""

    regularization: float = Field(default=1.0, gt=0)
    """How firmly a fit is held to the weights it starts from. The hold weakens as the dev set grows."""

    max_step: float | None = Field(default=None, gt=0)
    """The most that the fit may change the scores within a list, as a share of their spread. By default
    there is no limit; 0.5 suits weights that you will decode with."""

    seed: int | None = Field(default=None, ge=0)
    """Seeds the optimiser's random choices. By default it is the experiment's seed."""


class RoundSettings(FitSettings):
    max_step: float | None = Field(default=0.5, gt=0)
    """The most that a round may change the scores within a list, as a share of their spread; null for no
    limit. After a round that does worse, the limit is half of its step."""

    max_rounds: int = Field(default=10, ge=1)
    """The most times to decode the dev set. With 1, the initial weights are kept."""

    min_gain: float = Field(default=0.2, ge=0)
    """Stop once new weights promise, or make, a difference of under this many points of the metric."""


class TuneSettings(RoundSettings):
    search_share: float = Field(default=0.33, gt=0, le=1)
    """The share of `decode.pops` and `decode.beam` with which tuning decodes."""

    max_list: int = Field(default=50, ge=1)
    """Tuning's lists have at most this many translations, even if `decode.nbest` is more."""
