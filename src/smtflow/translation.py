"""A translation with all that can be said about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from smtflow.analyse.analyses import Analyses
from smtflow.analyse.traces import Phrase, Trace, phrases_of, with_starts, words_from
from smtflow.core.links import Links
from smtflow.core.nbest import NBest
from smtflow.rerank.candidate_links import candidate_links
from smtflow.text.paragraphs import join_sentences
from smtflow.text.rendering import without_marks


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float


@dataclass(frozen=True)
class Translation:
    """One line. Links and spans count the tokens of the whole line from 0."""

    source: str
    translation: str
    """Empty if the system abstained. The other fields then describe the translation that it held back."""
    confidence: float
    """The lowest of `sentence_confidences`."""
    sentence_confidences: list[float]
    """For each sentence of the line, the probability that its translation reaches `decide.good_chrf`."""
    abstained: bool
    score: float
    """The reranker's; higher is better, and it compares only translations of one line."""
    alternatives: list[Alternative]
    """Other translations, best first. Each changes one sentence of the line."""
    source_tokens: list[str]
    target_tokens: list[str]
    links: list[tuple[int, int]]
    phrases: list[Phrase]
    """In the order of the translation."""
    unknown_words: list[str]
    """Those that were copied."""
    guessed_words: list[str]
    """Unknown words that were translated from their parts, by analogy or by their sound."""


@dataclass(frozen=True, eq=False)
class Choice:
    """One sentence's reranked list, and the candidate picked from it."""

    analyses: Analyses
    lists: NBest
    rendered: Sequence[str]
    """For all of `lists`."""
    sentence: int
    row: int
    confidence: float

    @property
    def text(self) -> str:
        return self.rendered[self.row]

    @property
    def candidates(self) -> range:
        return range(*self.lists.offsets[self.sentence : self.sentence + 2])

    @cached_property
    def trace(self) -> Trace:
        return Trace.of(self.analyses, self.lists, self.sentence, self.row)


def abstains(choices: Sequence[Choice], min_confidence: float) -> bool:
    """From the whole line, since one with a sentence missing would pass for a full translation."""
    return any(choice.confidence < min_confidence for choice in choices)


def answer(choices: Sequence[Choice], min_confidence: float) -> str:
    return "" if abstains(choices, min_confidence) else join_sentences(choice.text for choice in choices)


def _alternatives(choices: Sequence[Choice], score: float, count: int) -> list[Alternative]:
    changes = (
        (float(choice.lists.scores[row] - choice.lists.scores[choice.row]), position, choice.rendered[row])
        for position, choice in enumerate(choices)
        for row in choice.candidates
    )
    chosen = [choice.text for choice in choices]
    found = {join_sentences(chosen): score}
    for gain, position, text in sorted(changes, key=lambda change: -change[0]):
        if len(found) > count:
            break
        found.setdefault(join_sentences([*chosen[:position], text, *chosen[position + 1 :]]), score + gain)
    return [Alternative(*item) for item in found.items()][1:]


def _links(choices: Sequence[Choice], table_links: Links) -> Iterator[tuple[int, int]]:
    for choice, (trace, *starts) in zip(choices, with_starts([c.trace for c in choices]), strict=True):
        assert choice.lists.derivations is not None
        links = candidate_links(choice.lists.derivations.slice(choice.row, choice.row + 1), table_links)
        for i, j in links.values.tolist():
            yield starts[0] + trace.source_places[i], starts[1] + trace.target_places[j]


def describe(
    source: str, choices: Sequence[Choice], table_links: Links, alternatives: int, min_confidence: float
) -> Translation:
    """`choices` are those of the line's sentences."""
    traces = [choice.trace for choice in choices]
    phrases = phrases_of(traces)
    score = float(sum(choice.lists.scores[choice.row] for choice in choices))
    return Translation(
        source=source,
        translation=answer(choices, min_confidence),
        confidence=min(choice.confidence for choice in choices),
        sentence_confidences=[choice.confidence for choice in choices],
        abstained=abstains(choices, min_confidence),
        score=score,
        alternatives=_alternatives(choices, score, alternatives),
        source_tokens=without_marks([word for trace in traces for word in trace.source]),
        target_tokens=without_marks([word for trace in traces for word in trace.target]),
        links=sorted(set(_links(choices, table_links))),
        phrases=phrases,
        unknown_words=list(dict.fromkeys(words_from("unknown", phrases))),
        guessed_words=list(dict.fromkeys(words_from("guessed", phrases))),
    )
