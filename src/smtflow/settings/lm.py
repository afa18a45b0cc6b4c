"""Settings of the language model."""

from pydantic import Field

from smtflow.settings.base import Settings


class LanguageModelSettings(Settings):
    order: int = Field(default=5, ge=1, le=100)
    """Words in the longest n-gram."""
