"""How the corpus is filtered, split and cased."""

from pydantic import Field, ValidationInfo, field_validator

from smtflow.settings.base import Settings
from smtflow.settings.corpus import ConfigPath

USUAL_PAIR_SCORE = 0.0


class PrepareSettings(Settings):
    truecase: bool = True
    """Give each line's first word its usual case, and restore the capital in translations."""
    max_tokens: int = Field(default=100, ge=1)
    """Drop a training pair if both sides have more tokens than this."""
    max_ratio: float = Field(default=3.0, gt=1)
    """Drop a training pair whose length ratio is off the corpus's typical one by more than this factor."""
    drop_duplicates: bool = False
    """Keep only the first copy of a repeated training pair."""
    drop_untranslated: bool = True
    """Drop a training pair whose target copies a source of four or more ordinary words."""
    drop_wrong_script: bool = True
    """Drop a training pair with a side that is nearly all in a script foreign to that side's other lines."""
    drop_overlap: bool = False
    """Drop a training pair whose source or target is in a named dev or test set. A new set then retrains."""
    aligner: ConfigPath | None = None
    """The folder of a saved word aligner for the same source and target. Drop pairs that it scores low."""
    min_pair_score: float = Field(default=USUAL_PAIR_SCORE, ge=-100, le=100)
    """The least score, in nats a word, that `aligner` must give a training pair."""
    train_size: int | None = Field(default=None, ge=1)
    """Train on only this many pairs, drawn at random. Each draw holds all smaller ones."""
    dev_size: int = Field(default=2000, ge=1)
    """The most pairs in a held-out dev set."""
    test_size: int = Field(default=2000, ge=1)
    """The most pairs in a held-out test set."""
    held_out_share: float = Field(default=0.1, gt=0, le=0.4)
    """The largest share of the distinct source sentences that each held-out set takes."""

    @field_validator("min_pair_score")
    @classmethod
    def _score_has_a_use(cls, score: float, info: ValidationInfo) -> float:
        if info.data.get("aligner") is None and score != USUAL_PAIR_SCORE:
            raise ValueError("should be left out unless an aligner is named")
        return score
