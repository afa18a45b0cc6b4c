"""Settings of how many analyses of a sentence go on to the decoder."""

from pydantic import Field

from smtflow.settings.base import Settings


class CascadeSettings(Settings):
    segmentations: int = Field(default=1, ge=1, le=20)
    """[Translate this many segmentations](cascades.md) of each sentence, if the source is segmented."""
    orders: int | None = Field(default=None, ge=1, le=20)
    """Translate this many orders of each segmentation. By default 4, if the learnt model reorders."""
