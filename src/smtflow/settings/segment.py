"""Settings of segmenting inside an experiment."""

from typing import Literal

from pydantic import Field

from smtflow.settings.base import Settings


class SegmentSettings(Settings):
    source: Literal["auto", "none", "morphs", "compounds"] = "auto"
    """[Cut the source's rare words](morphology.md#in-an-experiment) into morphs or compounds' parts, or none.
    auto takes morphs if its vocabulary grows much faster than the target's."""
    target: Literal["none", "morphs", "compounds"] = "none"
    """The same for the target, whose words are rejoined in the output."""
    keep_from: int = Field(default=30, ge=2)
    """A word that occurs this often stays whole."""
