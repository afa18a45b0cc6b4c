"""Settings of annotation projection."""

from pydantic import Field

from smtflow.settings.align import LEAST_THRESHOLD
from smtflow.settings.base import Settings


class ProjectionSettings(Settings):
    threshold: float = Field(default=0.4, ge=LEAST_THRESHOLD, le=1)
    """The least probability of a link that carries a tag or a span."""
