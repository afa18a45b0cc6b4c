"""From word-aligned text to a scored phrase table."""

from smtflow.core.links import Links
from smtflow.core.text import Bitext
from smtflow.phrases.counts import count_phrases
from smtflow.phrases.scoring import score_phrases
from smtflow.phrases.table import PhraseTable
from smtflow.settings.phrases import PhraseSettings


def extract_phrases(
    bitext: Bitext,
    links: Links,
    settings: PhraseSettings = PhraseSettings(),
    threads: int | None = None,
) -> PhraseTable:
    """Every phrase pair that is consistent with `links`, with its scores, links and counts."""
    return score_phrases([count_phrases(bitext, links, settings, threads=threads)], settings, threads)
