"""Compound splitting by corpus frequency, after Koehn and Knight (2003).

A word is cut into known words, each but the last perhaps followed by linking letters. A split scores
the mean log count of its parts, plus the log weight of each link; the whole word is one of the splits.

Links are learnt. A candidate is whatever stands between two known words that are each more frequent
than the word that they open and close. Each such word shares one vote among its candidates, in
proportion to their votes so far (EM), so letters that only ever compete with a better reading die out.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from smtflow.core.lattice import Lattice, k_best
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.morph.segmentations import CHUNK_WORDS, CUTS, Segmentation, check_k, cut_at
from smtflow.morph.words import MAX_LETTERS, code_points, fold, folded_counts
from smtflow.settings.morph import CompoundSettings

_LINK_ITERATIONS = 10
_MIN_LINK_VOTES = 2
# Well under 1, so that a word that was never seen loses to parts that were seen once.
_UNSEEN_COUNT = 0.1


@dataclass(frozen=True, eq=False)
class CompoundSplitter:
    words: SequenceSet
    """Folded, as code points."""
    log_counts: np.ndarray
    links: dict[str, float]
    """The weight of each link, relative to the commonest. The empty link always has 1."""
    settings: CompoundSettings

    def _parts(self, word: str) -> dict[int, dict[int, tuple[float, float]]]:
        """By start, then by end with the link: the best part's log count and its link's log weight."""
        size, shortest = len(word), self.settings.min_part_letters
        starts, ends = _spans(size, shortest)
        ids = self.words.find(code_points([word]).values, starts, ends)
        known = ids != ABSENT
        parts: dict[int, dict[int, tuple[float, float]]] = {}
        found = starts[known].tolist(), ends[known].tolist(), self.log_counts[ids[known]].tolist()
        for start, end, log_count in zip(*found, strict=True):
            for link, weight in self.links.items():
                if word.startswith(link, end) and (not link or end + len(link) < size):
                    rivals, part = parts.setdefault(start, {}), (log_count, math.log(weight))
                    rivals[end + len(link)] = max(part, rivals.get(end + len(link), part), key=sum)
        return parts

    def _split(self, word: str, k: int) -> list[Segmentation]:
        if not self.settings.min_part_letters <= len(word) <= MAX_LETTERS:
            return [Segmentation((word,), 0.0)]
        parts, size = self._parts(fold(word)), len(word)
        edges = [(0, -1, 0, parts.get(0, {}).pop(size, (math.log(_UNSEEN_COUNT), 0.0))[0])]
        nodes = 1
        # The mean needs the number of parts, so each number has its own branch of the lattice.
        for total in range(2, self.settings.max_parts + 1):
            tails = {0: 0}
            for left in reversed(range(total)):
                heads: dict[int, int] = {}
                for start, tail in tails.items():
                    for end, (log_count, log_weight) in parts.get(start, {}).items():
                        if (end < size) == (left > 0):
                            head = heads.setdefault(end, nodes + len(heads)) if left else -1
                            edges.append((tail, head, end % size, (log_count + log_weight) / total))
                tails, nodes = heads, nodes + len(heads)
        *columns, scores = zip(*edges, strict=True)
        tail_ids, head_ids, labels = np.array(columns, np.int32)
        head_ids[head_ids < 0] = nodes
        lattice = Lattice(nodes + 1, tail_ids, head_ids, labels, np.array(scores))
        paths, totals = k_best(lattice, CUTS, k)
        return [
            Segmentation(cut_at(word, labels[path[:-1]].tolist()), score)
            for path, score in zip(paths, totals.tolist(), strict=True)
        ]

    def segment(
        self, words: Sequence[str], k: int = 1, threads: int | None = None
    ) -> list[list[Segmentation]]:
        """Each word's `k` best splits. A link stays on the part before it; `without_links` drops it."""
        check_k(k)
        batches = [words[start:end] for start, end in chunks(len(words), CHUNK_WORDS)]
        done = map_threads(lambda batch: [self._split(word, k) for word in batch], batches, threads)
        return [found for batch in with_progress(done, len(batches), "splitting") for found in batch]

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


def _candidate_links(word: str, counts: Mapping[str, int], settings: CompoundSettings) -> Iterator[str]:
    last_start = len(word) - settings.min_part_letters
    for end in range(settings.min_part_letters, last_start + 1):
        if counts.get(word[:end], 0) > counts[word]:
            for start in range(end, min(end + settings.max_link_letters, last_start) + 1):
                if counts.get(word[start:], 0) > counts[word]:
                    yield word[end:start]


def _learn_links(counts: Mapping[str, int], settings: CompoundSettings) -> dict[str, float]:
    readings = Counter(tuple(sorted(set(_candidate_links(word, counts, settings)))) for word in counts)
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
    counts: Mapping[str, int], settings: CompoundSettings = CompoundSettings()
) -> CompoundSplitter:
    folded = folded_counts(counts, settings.max_words)
    words, _ = SequenceSet.from_rows(code_points(list(folded)))
    log_counts = np.log(np.array(list(folded.values()), np.float64))
    return CompoundSplitter(words, log_counts, _learn_links(folded, settings), settings)
