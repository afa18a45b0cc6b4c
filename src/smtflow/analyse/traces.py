"""How a candidate came about, told in whole words and in the order that the source was written in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from smtflow.analyse.analyses import Analyses
from smtflow.core.nbest import ANALYSIS, COMPOSED, COPIED, GIVEN, GUESSED, NBest
from smtflow.text.morphs import as_words
from smtflow.text.rendering import without_marks

_ORIGINS = {COPIED: "unknown", GIVEN: "given", GUESSED: "guessed", COMPOSED: "factors"}


@dataclass(frozen=True)
class Phrase:
    source: str
    target: str
    source_span: tuple[int, int]
    """The shortest that holds `source_positions`. After pre-reordering, other words may lie in it too."""
    target_span: tuple[int, int]
    origin: str
    """`table`; `unknown` for a word that was copied; `given` for a copied number or tag, or a term;
    `guessed` for an unknown word that was translated from its parts; `factors` for a factored path."""
    source_positions: list[int]
    """The pieces of a word that was cut may be in several phrases."""


@dataclass(frozen=True)
class Trace:
    """One sentence's candidate."""

    source: list[str]
    target: list[str]
    source_places: list[int]
    target_places: list[int]
    """For each token that the decoder read or wrote: its word in `source` or `target`."""
    derivation: list[list[int]]

    @classmethod
    def of(cls, analyses: Analyses, nbest: NBest, sentence: int, row: int) -> Self:
        assert nbest.derivations is not None
        analysis = analyses.offsets[sentence] + (0 if nbest.paths is None else nbest.paths[row, ANALYSIS])
        (source,), (pieces,) = (
            text.slice(n, n + 1).lines() for text, n in ((analyses.words, sentence), (nbest.candidates, row))
        )
        target, target_places = as_words(pieces.split())
        origins = analyses.origin_rows[analysis].tolist()
        return cls(source.split(), target, origins, target_places, nbest.derivations[row].tolist())

    def phrases(self, source_start: int, target_start: int) -> Iterator[Phrase]:
        """Their text still has its joiners."""
        done = 0
        for start, end, length, entry in self.derivation:
            places = sorted(set(self.source_places[start:end]))
            after = self.target_places[done + length - 1] + 1 if done + length else 0
            first = self.target_places[done] if length else after
            sides = " ".join(self.source[place] for place in places), " ".join(self.target[first:after])
            positions = [source_start + place for place in places]
            spans = (positions[0], positions[-1] + 1), (target_start + first, target_start + after)
            yield Phrase(*sides, *spans, _ORIGINS.get(entry, "table"), positions)
            done += length


def with_starts(traces: Sequence[Trace]) -> Iterator[tuple[Trace, int, int]]:
    """The sentences of a line, each with the number of source and target words before it."""
    source_start = target_start = 0
    for trace in traces:
        yield trace, source_start, target_start
        source_start, target_start = source_start + len(trace.source), target_start + len(trace.target)


def phrases_of(traces: Sequence[Trace]) -> list[Phrase]:
    """Of a line's sentences, in the order of the translation."""
    marked = [phrase for trace, *starts in with_starts(traces) for phrase in trace.phrases(*starts)]
    texts = iter(without_marks([side for phrase in marked for side in (phrase.source, phrase.target)]))
    return [
        replace(phrase, source=source, target=phrase.target and target)
        for phrase, source, target in zip(marked, texts, texts, strict=True)
    ]


def words_from(origin: str, phrases: Sequence[Phrase]) -> list[str]:
    """The source words of the phrases of that origin, without signs, and each token once."""
    by_place = {phrase.source_span: phrase.source for phrase in phrases if phrase.origin == origin}
    return [word for word in by_place.values() if any(map(str.isalpha, word))]
