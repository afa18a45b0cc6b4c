"""A dev or test set. F1 is over the model's own tokens, and BLEU over the text that a reader sees."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from smtflow.core.text import Text
from smtflow.metrics.references import References
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.rendering import render
from smtflow.tune.tuning import Render, as_they_stand


class ReferenceSet(NamedTuple):
    sources: Text
    tokenised_references: References
    references: References
    """As `render` writes the candidates."""
    render: Render = as_they_stand


def prepare_set(preprocessor: Preprocessor, sources: Sequence[str], references: References) -> ReferenceSet:
    """From raw text."""
    return ReferenceSet(
        preprocessor.prepare_source(sources),
        [preprocessor.prepare_target(lines).lines() for lines in references],
        references,
        partial(render, preprocessor, sources),
    )
