"""Candidates as the text that a reader or a metric sees."""

from collections.abc import Sequence

from smtflow.core.nbest import NBest
from smtflow.text.preprocessor import Preprocessor


def render(preprocessor: Preprocessor, raw_sources: Sequence[str], nbest: NBest) -> list[str]:
    """Every candidate, cased and detokenised."""
    sources = [raw_sources[sentence] for sentence in nbest.sentence_of_each_candidate().tolist()]
    return preprocessor.restore(nbest.candidates.lines(), sources)
