"""Settings of the language model."""

from pydantic import Field

from smtflow.settings.base import Settings


class LanguageModelSettings(Settings):
    order: int = Field(default=5, ge=1, le=100)
    """Words in the longest n-gram."""


class ClassModelSettings(Settings):
    count: int = Field(default=200, ge=0, le=2000)
    """Word classes to induce for a second language model; 0 does without it."""
    order: int = Field(default=6, ge=1, le=100)
    """Classes in its longest n-gram."""
