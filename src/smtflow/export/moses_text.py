"""Raw text to the tokens of an exported Moses model, and its output back to text."""

from collections.abc import Sequence
from typing import Literal

from smtflow.core.escaping import escape, unescape
from smtflow.system import System

BATCH_LINES = 10_000
_SENTENCE_START = "A"


def to_moses(system: System, lines: Sequence[str], side: Literal["source", "target"] = "source") -> list[str]:
    """A source comes as its best analysis: segmented and reordered, if the system does that."""
    if side == "target":
        return system.preprocessor.prepare_target(lines).map_words(escape).lines()
    return (
        system.analyser.best_only().analyse(system.preprocessor, lines).inputs.words.map_words(escape).lines()
    )


def from_moses(system: System, lines: Sequence[str], raw_sources: Sequence[str] | None = None) -> list[str]:
    """A line's first letter follows its source's. Without sources, each line is cased as a sentence."""
    sources = [_SENTENCE_START] * len(lines) if raw_sources is None else raw_sources
    return system.preprocessor.restore([unescape(line) for line in lines], sources)
