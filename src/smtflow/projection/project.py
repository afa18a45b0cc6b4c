"""Direct projection along weighted links. Positions count words from 0, and a span excludes its end.

Tags: a target word takes the tag whose source words have the largest sum of link probabilities to it.

Spans: a span becomes the run of target words with the largest total gain. With `inside` the probability
that links a word to the span and `all` that to any source word, the word gains

    min(inside, 1) · inside / all

and a word with no link to the span has a cost. So a run bridges a gap, but does not reach for a stray link.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from smtflow.align.link_checks import check_links
from smtflow.align.scored_links import ScoredLinks
from smtflow.core.errors import InputError
from smtflow.core.text import Bitext
from smtflow.settings.projection import ProjectionSettings

UNLINKED_TAG = "_"
# In percents: a certain link pays for four unlinked words, or one linked elsewhere.
_UNLINKED_COST, _FOREIGN_COST = 20, 60

Item = TypeVar("Item")
_Link = tuple[int, int, int]
"""Source position, target position, percent."""


class Span(NamedTuple):
    start: int
    end: int
    label: Any


@dataclass(frozen=True)
class Projection(Generic[Item]):
    sentences: list[list[Item]]
    counts: dict[str, int]

    def summary(self) -> str:
        return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in self.counts.items())


def _links_of_each(
    annotated: int, bitext: Bitext, scored: ScoredLinks, settings: ProjectionSettings
) -> Iterator[list[_Link]]:
    if annotated != len(bitext):
        raise InputError(
            f"there are annotations for {annotated} of {len(bitext)} pairs. Give a list for each."
        )
    check_links(bitext, scored.links)
    for row in range(len(scored)):
        start, end = scored.links.offsets[row : row + 2]
        links = zip(scored.links.values[start:end].tolist(), scored.percents[start:end].tolist(), strict=True)
        yield sorted({(i, j, percent) for (i, j), percent in links if percent / 100 >= settings.threshold})


def project_tags(
    tags: Sequence[Sequence[str]],
    bitext: Bitext,
    scored: ScoredLinks,
    settings: ProjectionSettings = ProjectionSettings(),
    unlinked: str = UNLINKED_TAG,
) -> Projection[str]:
    """A tie goes to the first source word."""
    counts, sentences = dict.fromkeys(("words", "unlinked", "with_conflicting_tags"), 0), []
    for row, links in enumerate(_links_of_each(len(tags), bitext, scored, settings)):
        if len(tags[row]) != (words := len(bitext.source.sentences[row])):
            problem = f"there are {len(tags[row])} tags for {words} words. Give one for each word."
            raise InputError(problem, "tags", row + 1)
        votes: list[dict[str, int]] = [defaultdict(int) for _ in bitext.target.sentences[row]]
        for i, j, percent in links:
            votes[j][tags[row][i]] += percent
        sentences.append([max(vote, key=vote.__getitem__, default=unlinked) for vote in votes])
        counts["words"] += len(votes)
        counts["unlinked"] += sum(not vote for vote in votes)
        counts["with_conflicting_tags"] += sum(len(vote) > 1 for vote in votes)
    return Projection(sentences, counts)


class _Run(NamedTuple):
    gain: float
    start: int
    end: int


def _gains(span: Span, links: list[_Link], totals: Counter[int]) -> dict[int, float]:
    inside: Counter[int] = Counter()
    for i, j, percent in links:
        if span.start <= i < span.end:
            inside[j] += percent
    return {j: min(percent, 100) * percent / totals[j] for j, percent in inside.items()}


def _best_run(gains: dict[int, float], totals: Counter[int], taken: set[int]) -> _Run | None:
    """Kadane's maximum subarray. The first of equal runs wins."""
    best, gain, start = None, 0.0, 0
    for j in range(min(gains, default=0), max(gains, default=-1) + 1):
        if j in taken:
            gain = 0
            continue
        if gain <= 0:
            gain, start = 0, j
        gain += gains.get(j, -_FOREIGN_COST if j in totals else -_UNLINKED_COST)
        if gain > (best.gain if best else 0):
            best = _Run(gain, start, j + 1)
    return best


def _place_spans(spans: Sequence[Span], links: list[_Link], counts: dict[str, int]) -> list[Span]:
    totals: Counter[int] = Counter()
    for _, j, percent in links:
        totals[j] += percent
    gains = [_gains(span, links, totals) for span in spans]
    wishes = {n: run for n, own in enumerate(gains) if (run := _best_run(own, totals, set()))}
    counts["lost_for_lack_of_links"] += len(spans) - len(wishes)
    placed: dict[int, _Run] = {}
    for n in sorted(wishes, key=lambda n: -wishes[n].gain):
        # Spans that overlap in the source, as nested ones do, may overlap in the target.
        apart = (m for m in placed if spans[m].end <= spans[n].start or spans[n].end <= spans[m].start)
        taken = {j for m in apart for j in range(placed[m].start, placed[m].end)}
        if run := _best_run(gains[n], totals, taken):
            placed[n] = run
            counts["changed_by_a_conflict"] += run[1:] != wishes[n][1:]
            counts["with_links_left_outside"] += any(not run.start <= j < run.end for j in gains[n])
    counts["lost_to_a_conflict"] += len(wishes) - len(placed)
    in_order = sorted(placed, key=lambda n: (placed[n].start, -placed[n].end, n))
    return [Span(placed[n].start, placed[n].end, spans[n].label) for n in in_order]


def project_spans(
    spans: Sequence[Sequence[Span]],
    bitext: Bitext,
    scored: ScoredLinks,
    settings: ProjectionSettings = ProjectionSettings(),
) -> Projection[Span]:
    """Where two spans want the same words, the one that gains more chooses first."""
    faults = (
        "lost_for_lack_of_links",
        "lost_to_a_conflict",
        "changed_by_a_conflict",
        "with_links_left_outside",
    )
    counts, sentences = {"spans": sum(map(len, spans))} | dict.fromkeys(faults, 0), []
    for row, links in enumerate(_links_of_each(len(spans), bitext, scored, settings)):
        words = len(bitext.source.sentences[row])
        for start, end, _ in spans[row]:
            if not 0 <= start < end <= words:
                problem = f"the span from {start} to {end} is empty or outside the sentence's {words} words."
                raise InputError(f"{problem} Count from 0, and end after the last word.", "spans", row + 1)
        sentences.append(_place_spans(spans[row], links, counts))
    return Projection(sentences, counts)
