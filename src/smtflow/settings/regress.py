"""Settings of regression translation."""

from typing import Literal

from pydantic import Field

from smtflow.settings.base import Settings

Solver = Literal["ridge", "stagewise"]

DEFAULT_STRENGTHS: dict[Solver, float] = {"ridge": 10.0, "stagewise": 0.3}


class InstanceSettings(Settings):
    instances: int = Field(default=100, ge=1, le=2000)
    """The training pairs that are selected for each sentence."""

    order: int = Field(default=2, ge=1, le=4)
    """The longest n-gram that is a feature, on either side."""

    step: float = Field(default=0.05, ge=0.001, le=1)
    """How far forward stagewise regression moves a weight at a time."""


class RegressionSettings(InstanceSettings):
    solver: Solver = "ridge"
    """ridge (L2) or stagewise (L1)."""

    strength: float | None = Field(default=None, ge=1e-3, le=1e6)
    """λ: the penalty of ridge, or the correlation at which stagewise stops. By default 10 and 0.3."""

    @property
    def resolved_strength(self) -> float:
        return self.strength or DEFAULT_STRENGTHS[self.solver]
