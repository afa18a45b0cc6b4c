"""Whether links fit their text."""

from pathlib import Path

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.text import Bitext


def check_links(bitext: Bitext, links: Links, path: str | Path = "links") -> None:
    """Refuse links that do not fit their sentences. `path` names them in the message."""
    if len(links) != len(bitext):
        raise InputError(
            f"there are {len(links)} lines of links for {len(bitext)} sentence pairs. Give one for each.",
            path,
        )
    sources, targets = bitext.source.sentences.lengths, bitext.target.sentences.lengths
    outside = (links.values < 0).any(axis=1)
    outside |= links.values[:, 0] >= np.repeat(sources, links.lengths)
    outside |= links.values[:, 1] >= np.repeat(targets, links.lengths)
    if outside.any():
        source, target = links.values[outside.argmax()]
        row = int(links.row_of_each_value()[outside.argmax()])
        raise InputError(
            f"the link {source}-{target} points outside a pair of {sources[row]} and {targets[row]} words. "
            "Count from 0, source position first, on the same tokenised text that was aligned.",
            path,
            row + 1,
        )
