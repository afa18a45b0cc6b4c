"""Settings of minimum Bayes risk selection."""

from typing import Literal

from pydantic import Field, field_validator

from smtflow.settings.base import Settings

LONGEST_EXACT_LIST = 1000


class MbrSettings(Settings):
    gain: str = "bleu"
    """How near two candidates are: bleu, chrf, edit (word edit distance), or your own function of a
    hypothesis and a reference, as `file.py:name` or `package.module:name`."""

    scale: float | None = Field(default=None, ge=0)
    """Candidates weigh exp(scale * score): 0 makes all equal, and a large scale picks the first.
    By default it is tuned on references."""

    synonyms: float = Field(default=0.0, ge=0, le=1)
    """The credit, from 0 to 1, for a word that the phrase table shows to be a synonym of the other's."""

    method: Literal["auto", "exact", "linear"] = "auto"
    """exact compares all pairs. linear tries a shortlist of candidates, in time linear in a list's
    length. auto is exact for lists of up to 1,000 candidates, and for your own function."""

    @field_validator("gain")
    @classmethod
    def _is_known(cls, gain: str) -> str:
        if gain not in ("bleu", "chrf", "edit") and ":" not in gain:
            raise ValueError("use bleu, chrf, edit, or name a function as `file.py:name`")
        return gain
