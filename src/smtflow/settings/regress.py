"""Settings of regression translation."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from smtflow.settings.base import Settings
from smtflow.settings.corpus import as_list

Solver = Literal["ridge", "stagewise"]
Way = Literal["graph", "table"]

DEFAULT_STRENGTHS: dict[Solver, float] = {"ridge": 10.0, "stagewise": 0.8}


class InstanceSettings(Settings):
    instances: int = Field(default=100, ge=1, le=2000)
    """The training pairs that are selected for each sentence."""

    order: int = Field(default=2, ge=1, le=4)
    """The longest n-gram that is a feature, on either side."""

    step: float = Field(default=0.05, ge=0.001, le=1)
    """How far forward stagewise regression moves a weight at a time."""


class RegressionSettings(InstanceSettings):
    solver: Solver = "stagewise"
    """ridge (L2) or stagewise (L1)."""

    strength: float | None = Field(default=None, ge=1e-3, le=1e6)
    """λ: the penalty of ridge, or the correlation at which stagewise stops. By default it is chosen on
    the dev set; without one, it is 10 and 0.8."""

    @property
    def resolved_strength(self) -> float:
        return self.strength or DEFAULT_STRENGTHS[self.solver]


class GraphSettings(Settings):
    beam: int = Field(default=30, ge=1, le=10_000)
    """The walks of each length that graph decoding keeps."""


class RegressOptions(GraphSettings, InstanceSettings):
    solvers: Annotated[tuple[Solver, ...], BeforeValidator(as_list)] = Field(
        default=("ridge", "stagewise"), min_length=1
    )
    """The solvers to compare: ridge (L2), stagewise (L1) or both. Their strengths are chosen on dev."""
