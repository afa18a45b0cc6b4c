"""Compound splitting by corpus frequency, after Koehn and Knight (2003).

A word is cut into known words, each but the last perhaps followed by linking letters. A split scores
the mean log count of its parts, plus the log weight of each link; the whole word is one of the splits.

Links are learnt. A candidate is whatever stands between two known words that are each more frequent
than the word that they open and close. Each such word shares one vote among its candidates, in
proportion to their votes so far (EM), so letters that only ever compete with a better reading die out.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby

import numpy as np

from smtflow.core.parallel import chunks, map_threads
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.morph.segmentations import IMPOSSIBLE, Segmentation, Shape, best_segmentations
from smtflow.morph.words import code_points, fold, folded_counts
from smtflow.settings.morph import CompoundSettings

_CHUNK_WORDS = 4096
_LINK_ITERATIONS = 10
_MIN_LINK_VOTES = 2
# Well under 1, so that a word that was never seen loses to parts that were seen once.
_UNSEEN_COUNT = 0.1


@cache
def _shape(length: int, shortest: int, max_parts: int) -> tuple[Shape, np.ndarray]:
    """The lattice, and each edge's start, end and number of parts [3, edges]. The whole word comes first."""
    nodes, edges = 1, [(0, -1, 0, 0, length, 1)]
    # The mean needs the number of parts, so each number has its own branch.
    for total in range(2, min(max_parts, length // shortest) + 1):
        tails = {0: 0}
        for left in reversed(range(total)):
            heads: dict[int, int] = {}
            for start, tail in tails.items():
                for end in range(start + shortest, length - left * shortest + 1) if left else [length]:
                    head = heads.setdefault(end, nodes + len(heads)) if left else -1
                    edges.append((tail, head, end % length, start, end, total))
            tails, nodes = heads, nodes + len(heads)
    columns = np.array(edges, np.int32).T.copy()
    columns[1, columns[1] < 0] = nodes
    return Shape(nodes + 1, *columns[:3]), columns[3:]


@dataclass(frozen=True, eq=False)
class CompoundSplitter:
    words: SequenceSet
    """Folded, as code points."""
    log_counts: np.ndarray
    links: dict[str, float]
    """The weight of each link, relative to the commonest. The empty link always has 1."""
    settings: CompoundSettings

    def span_log_counts(self, letters: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Of the same spans in each row of `letters`, [words, spans]; -inf for one that is not a word."""
        firsts = np.arange(len(letters))[:, None] * letters.shape[1]
        ids = self.words.find(letters.ravel(), (firsts + starts).ravel(), (firsts + ends).ravel())
        return np.where(ids == ABSENT, -np.inf, self.log_counts[ids]).reshape(len(letters), -1)

    def lattices(self, letters: np.ndarray) -> tuple[Shape, np.ndarray]:
        length, shortest = letters.shape[1], self.settings.min_part_letters
        shape, (starts, ends, totals) = _shape(length, shortest, self.settings.max_parts)
        if length < shortest:
            return shape, np.zeros((len(letters), 1))
        known = np.full((len(letters), length + 1, length + 1), -np.inf)
        spans = _spans(length, shortest)
        known[:, *spans] = self.span_log_counts(letters, *spans)
        parts = known[:, starts, ends]
        for link, weight in self.links.items():
            if link:
                edges = np.flatnonzero((ends < length) & (ends - starts >= shortest + len(link)))
                link_starts = ends[edges] - len(link)
                linked = known[:, starts[edges], link_starts] + math.log(weight)
                for offset, letter in enumerate(link):
                    linked[letters[:, link_starts + offset] != ord(letter)] = -np.inf
                parts[:, edges] = np.maximum(parts[:, edges], linked)
        parts[:, 0] = np.maximum(parts[:, 0], math.log(_UNSEEN_COUNT))
        return shape, np.maximum(parts / totals, IMPOSSIBLE)

    def segment(
        self, words: Sequence[str], k: int = 1, threads: int | None = None
    ) -> list[list[Segmentation]]:
        """Each word's `k` best splits. A link stays on the part before it; `without_links` drops it."""
        return best_segmentations(self, words, k, threads)

    def without_links(self, morphs: Sequence[str]) -> tuple[str, ...]:
        """The known words that a split of this model stands for."""
        bare = []
        for morph in morphs[:-1]:
            folded = fold(morph)
            links = [
                link
                for link in self.links
                if folded.endswith(link) and len(morph) - len(link) >= self.settings.min_part_letters
            ]
            rows = code_points([folded.removesuffix(link) for link in links])
            ids = self.words.find(rows.values, rows.offsets[:-1], rows.offsets[1:])
            scores = np.where(ids == ABSENT, -np.inf, self.log_counts[ids])
            scores += np.log([self.links[link] for link in links])
            bare.append(morph[: rows.lengths[scores.argmax()]])
        return (*bare, *morphs[-1:])


@cache
def _spans(size: int, shortest: int) -> tuple[np.ndarray, np.ndarray]:
    starts, ends = np.triu_indices(size + 1, shortest)
    return starts.copy(), ends.copy()


def _readings(splitter: CompoundSplitter, words: Sequence[str]) -> Counter[tuple[str, ...]]:
    """How many of these words, all of one length, have each set of candidate links."""
    length, shortest = len(words[0]), splitter.settings.min_part_letters
    letters, cuts = code_points(words).values.reshape(-1, length), np.arange(shortest, length - shortest + 1)
    whole = splitter.span_log_counts(letters, np.array([0]), np.array([length]))
    opens = splitter.span_log_counts(letters, np.zeros_like(cuts), cuts) > whole
    closes = splitter.span_log_counts(letters, cuts, np.full_like(cuts, length)) > whole
    candidates = defaultdict(set)
    for size in range(min(splitter.settings.max_link_letters + 1, len(cuts))):
        for row, place in np.argwhere(opens[:, : len(cuts) - size] & closes[:, size:]).tolist():
            candidates[row].add(words[row][shortest + place : shortest + place + size])
    return Counter(tuple(sorted(candidates[row])) for row in sorted(candidates))


def _learn_links(readings: Counter[tuple[str, ...]], settings: CompoundSettings) -> dict[str, float]:
    votes = {link: 1.0 for links in readings for link in links}
    for _ in range(_LINK_ITERATIONS):
        earlier, votes = votes, dict.fromkeys(votes, 0.0)
        for links, words in readings.items():
            total = sum(earlier[link] for link in links)
            for link in links:
                votes[link] += words * earlier[link] / total
    enough = max(_MIN_LINK_VOTES, settings.min_link_share * sum(votes.values()))
    kept = {link: count for link, count in votes.items() if count >= enough}
    most = max(kept.values(), default=1.0)
    return {"": 1.0} | {link: count / most for link, count in sorted(kept.items()) if link}


def train_compound_splitter(
    counts: Mapping[str, int], settings: CompoundSettings = CompoundSettings(), threads: int | None = None
) -> CompoundSplitter:
    folded = folded_counts(counts, settings.max_words)
    words, _ = SequenceSet.from_rows(code_points(list(folded)))
    log_counts = np.log(np.array(list(folded.values()), np.float64))
    unlinked, batches = CompoundSplitter(words, log_counts, {"": 1.0}, settings), []
    for length, group in groupby(folded, len):
        if length >= 2 * settings.min_part_letters:
            same = list(group)
            batches += [same[start:end] for start, end in chunks(len(same), _CHUNK_WORDS)]
    readings: Counter[tuple[str, ...]] = Counter()
    for found in map_threads(partial(_readings, unlinked), batches, threads):
        readings.update(found)
    return replace(unlinked, links=_learn_links(readings, settings))
