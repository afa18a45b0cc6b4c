"""The options that the paths compose, as a decoder feature.

Its values are, for each path in turn: a count of its options; their expected cost of reordering, which the
word table's model cannot charge them; four scores for each translation step and two for each generation step.
The steps' scores also add up to a stand-in for the word table's, so their own weights start at 0.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.nbest import COMPOSED
from smtflow.core.parallel import chunks
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.decode.factored.expansion import Drafts, generate, start, translate
from smtflow.decode.factored.tables import GenerationTable, TranslationTable, joint
from smtflow.decode.options import Proposals
from smtflow.decode.proposals import Proposer
from smtflow.settings.factors import WORD, FactorMap, FactorModelSettings, FactorPath

WORDS = FactorMap((WORD,), (WORD,))
_COUNT_WEIGHT, _REORDERING_WEIGHT = -0.6, 0.45
# Generation keeps this many times the option limit, since the best drafts are mostly in the word table.
_BEAM_FACTOR = 2
_CHUNK_PHRASES = 4000


class _Offer(NamedTuple):
    groups: np.ndarray
    words: Ragged
    values: np.ndarray
    scores: np.ndarray
    links: Links


def _width(path: FactorPath) -> int:
    return 2 + sum(4 if step.translate else 2 for step in path.steps)


def _distinct_spans(tokens: Ragged, longest: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The group of each span, as in `Proposals`, and where one span of each group starts, and its length."""
    ends = np.arange(len(tokens.values))[:, None] + np.arange(1, longest + 1)
    inside = ends <= np.repeat(tokens.offsets[1:], tokens.lengths)[:, None]
    starts, spans = np.nonzero(inside)[0].copy(), np.full(ends.shape, ABSENT, np.int32)
    spans[inside] = SequenceSet.from_spans(tokens.values, starts, ends[inside])[1]
    firsts = np.unique(spans[inside], return_index=True)[1]
    return spans, starts[firsts], (ends[inside] - starts)[firsts]


@dataclass
class Paths(Proposer):
    settings: FactorModelSettings
    translations: dict[FactorMap, TranslationTable]
    """With one for `WORDS`, which tells what the word table has."""
    generations: dict[FactorMap, GenerationTable]
    target_vocab: Vocab
    name = "FactorPaths0"
    entry = COMPOSED
    _last: tuple[list[str], Proposals] | None = None
    """Tuning decodes the same sentences in every round."""

    def __post_init__(self) -> None:
        self.initial_weights = [
            weight
            for path in self.settings.paths
            for weight in (_COUNT_WEIGHT, _REORDERING_WEIGHT, *[0.0] * (_width(path) - 2))
        ]

    def _follow(self, path: FactorPath, phrases: dict[FactorMap, np.ndarray], is_open: np.ndarray) -> Drafts:
        first, limit = path.steps[0].factors, self.settings.step_limit
        opened = {factors: np.where(is_open, own, ABSENT) for factors, own in phrases.items()}
        drafts = start(self.translations[first], first, opened[first], limit, self.settings.max_length)
        for step in path.steps[1:]:
            factors = step.factors
            if step.translate:
                drafts = translate(drafts, self.translations[factors], factors, opened[factors], limit)
            else:
                beam = _BEAM_FACTOR * self.settings.option_limit
                drafts = generate(drafts, self.generations[factors], factors, limit, beam)
        return drafts

    def _new(self, drafts: Drafts, word_phrases: np.ndarray) -> Drafts:
        """The best way to each target that the word table does not have."""
        drafts = drafts.best(len(drafts.groups))
        words = drafts.rows_of(WORD)
        targets = SequenceSet.from_rows(words)[1]
        firsts = np.unique(drafts.groups * len(targets) + targets, return_index=True)[1]
        is_new = self.translations[WORDS].find_pairs(word_phrases[drafts.groups], words) == ABSENT
        return drafts.take(firsts[is_new[firsts]]).best(self.settings.option_limit)

    def _offers(self, phrases: dict[FactorMap, np.ndarray], first_group: int) -> list[_Offer]:
        seen, offers = self.translations[WORDS].counts(phrases[WORDS]), []
        paths = self.settings.paths
        for path, end in zip(paths, accumulate(map(_width, paths)), strict=True):
            drafts = self._new(self._follow(path, phrases, seen < (path.backoff or np.inf)), phrases[WORDS])
            first = path.steps[0].factors
            table, served = self.translations[first], np.unique(drafts.groups)
            seen[served] = np.maximum(seen[served], table.counts(phrases[first][served]))
            assert table.phrases.reordering is not None
            orientations = table.phrases.reordering[drafts.entries]
            values = np.zeros((len(drafts.groups), len(self.initial_weights)), np.float32)
            values[:, end - _width(path) : end] = np.column_stack(
                (np.ones(len(values)), (np.exp(orientations) * orientations).sum(axis=1), drafts.values)
            )
            links = table.phrases.links.take(drafts.entries)
            offers.append(
                _Offer(first_group + drafts.groups, drafts.rows_of(WORD), values, drafts.scores, links)
            )
        return offers

    def _compose(self, sources: Annotated, tokens: Ragged) -> Proposals:
        spans, starts, lengths = _distinct_spans(tokens, self.settings.max_length)
        positions, offsets, phrases = span_positions(starts, lengths), offsets_of(lengths), {}
        for factors, table in self.translations.items():
            ids = joint(sources, factors.inputs).in_vocab(table.phrases.source_vocab).values
            phrases[factors] = table.find_sources(Ragged(ids[positions], offsets))
        offers = [
            offer
            for first, end in chunks(len(starts), _CHUNK_PHRASES) or [(0, 0)]
            for offer in self._offers({factors: own[first:end] for factors, own in phrases.items()}, first)
        ]
        groups, words, values, scores, links = zip(*offers, strict=True)
        order = np.argsort(np.concatenate(groups), kind="stable")
        sizes = np.bincount(np.concatenate(groups), minlength=len(starts))
        return Proposals(
            np.where(sizes[spans] > 0, spans, ABSENT),
            sizes,
            Text(self.target_vocab, Ragged.concatenate(words).take(order)).compact(),
            np.concatenate(values)[order],
            np.concatenate(scores)[order],
            Links.concatenate(links).take(order),
        )

    def propose(self, sources: Annotated, unknown: np.ndarray) -> Proposals:
        names = dict.fromkeys(name for factors in self.translations for name in factors.inputs)
        tokens = joint(sources, list(names))
        lines, last = tokens.lines(), self._last
        if last is None or last[0] != lines:
            self._last = last = lines, self._compose(sources, tokens.sentences)
        return last[1]
