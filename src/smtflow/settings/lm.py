"""Settings of the language model."""

from pydantic import Field

from smtflow.settings.base import Settings

MAX_ORDER = 100


class LanguageModelSettings(Settings):
    order: int = Field(default=5, ge=1, le=MAX_ORDER)
    """Words in the longest n-gram."""


class ClassModelSettings(Settings):
    count: int = Field(default=200, ge=0, le=2000)
    """Word classes to induce for a second language model; 0 does without it."""
    order: int = Field(default=6, ge=1, le=MAX_ORDER)
    """Classes in its longest n-gram."""
