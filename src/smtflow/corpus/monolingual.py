"""Raw text in the target language, prepared as the training text's target side was."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.core.text import Text
from smtflow.corpus.filters import found_in
from smtflow.text.preprocessor import Preprocessor

_log = logging.getLogger(__name__)


def read_monolingual(path: str | Path, preprocessor: Preprocessor, references: Sequence[str] = ()) -> Text:
    """Without its blank lines, and without `references`, which a language model would learn by heart."""
    # With no other side to stay parallel to, a lone carriage return can end a line.
    lines = (normalise(line) for raw in iter_raw_lines(path) for line in raw.split("\r"))
    text = preprocessor.prepare_target(lines)
    is_kept = text.sentences.lengths > 0
    if references:
        is_reference = is_kept & found_in(text, preprocessor.prepare_target(references))
        if is_reference.any():
            _log.info("left out %d lines of %s that are dev or test references", is_reference.sum(), path)
        is_kept &= ~is_reference
    return text.take(np.flatnonzero(is_kept))
