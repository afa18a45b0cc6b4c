"""Settings of the decoder's search."""

import sys

from pydantic import Field

from smtflow.settings.base import Settings

# Coverage is one 64-bit window, which bounds both a jump and a phrase.
WIDEST_WINDOW = 60
WIDEST_BEAM = 10_000


class DecodeSettings(Settings):
    distortion_limit: int = Field(default=6, ge=0, le=WIDEST_WINDOW)
    """The longest jump between two source phrases, in words; 0 keeps the source's order."""
    pops: int = Field(default=300, ge=1, le=100_000)
    """Hypotheses scored for each number of source words covered."""
    beam: int = Field(default=75, ge=1, le=WIDEST_BEAM)
    """How many of them are kept and extended."""
    table_limit: int = Field(default=20, ge=1, le=sys.maxsize)
    """Translations tried for each source phrase."""
    nbest: int = Field(default=100, ge=1, le=100_000)
    """Distinct translations in an n-best list."""
