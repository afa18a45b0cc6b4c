"""Candidates as the text that a reader or a metric sees."""

from collections.abc import Sequence

from smtflow.core.nbest import NBest
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.tokenizer import detokenize


def render(preprocessor: Preprocessor, raw_sources: Sequence[str], nbest: NBest) -> list[str]:
    """Every candidate, cased and detokenised."""
    sources = [raw_sources[sentence] for sentence in nbest.sentence_of_each_candidate().tolist()]
    return preprocessor.restore(nbest.candidates.lines(), sources)


def without_marks(token_lines: Sequence[str]) -> list[str]:
    """A token that stands for a space becomes one."""
    return [text or " " for text in detokenize(token_lines)]
