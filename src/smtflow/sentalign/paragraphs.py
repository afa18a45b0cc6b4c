"""Blank lines. A search sees at most one between two paragraphs, and its beads are then counted in lines."""

from collections.abc import Sequence

import numpy as np

from smtflow.sentalign.beads import Beads

Document = tuple[Sequence[str], Sequence[str]]
"""The lines of a source text and of its translation."""


def searched_lines(document: Document, paragraphs: bool) -> tuple[list[np.ndarray], Document]:
    """The numbers and texts of the sentences, and of one blank line between paragraphs if these match."""
    texts = [[line.strip() for line in side] for side in document]
    lines = [np.flatnonzero(list(map(bool, side))) for side in texts]
    breaks = [side[:-1][np.diff(side) > 1] + 1 for side in lines]
    fewer, more = sorted(map(len, breaks))
    if paragraphs and 0 < more <= 2 * fewer:
        lines = list(map(np.union1d, lines, breaks))
    source, target = ([side[line] for line in kept.tolist()] for side, kept in zip(texts, lines, strict=True))
    return lines, (source, target)


def with_blank_lines(beads: Beads, lines: list[np.ndarray], document: Document) -> Beads:
    """Count in lines of the document. Blank lines that the search did not see become beads of their own."""
    if all(len(kept) == len(side) for kept, side in zip(lines, document, strict=True)):
        return beads
    sources, targets = ([*kept.tolist(), len(side)] for kept, side in zip(lines, document, strict=True))
    cuts, certainties = [(0, 0)], []

    def pass_blank_lines(source_end: int, target_end: int) -> None:
        source, target = cuts[-1]
        while source < source_end or target < target_end:
            source, target = source + (source < source_end), target + (target < target_end)
            cuts.append((source, target))
            certainties.append(1.0)

    for source, target, confidence in beads:
        pass_blank_lines(sources[source.start], targets[target.start])
        source_end = sources[source[-1]] + 1 if source else cuts[-1][0]
        target_end = targets[target[-1]] + 1 if target else cuts[-1][1]
        cuts.append((source_end, target_end))
        certainties.append(confidence)
    pass_blank_lines(sources[-1], targets[-1])
    return Beads(np.array(cuts), np.array(certainties))
