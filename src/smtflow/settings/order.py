"""Settings of pre-reordering inside an experiment."""

from typing import Literal, Self

from pydantic import model_validator

from smtflow.settings.corpus import ConfigPath
from smtflow.settings.reorder import ReorderSettings


class OrderSettings(ReorderSettings):
    method: Literal["auto", "none", "learnt"] = "auto"
    """Whether the source is [put into the target's order](reordering.md). auto does if many links cross."""
    rules: ConfigPath | None = None
    """A file of your own rules, in place of the learnt model."""

    @model_validator(mode="after")
    def _is_one_way(self) -> Self:
        if self.rules and (others := self.model_dump(exclude={"rules"}, exclude_defaults=True)):
            raise ValueError(f"`rules` take the place of the learnt model. Leave out `{next(iter(others))}`")
        return self
