"""From sentences to n-best lists: options, search, then the k best strings with their feature values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.jit import kernel
from smtflow.core.lattice import k_best
from smtflow.core.lattice_sums import sum_paths
from smtflow.core.nbest import (
    SOURCE_END,
    SOURCE_START,
    TABLE_ENTRY,
    TARGET_LENGTH,
    Layout,
    NBest,
    Weights,
    weight_vector,
)
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Text
from smtflow.decode.features.base import Feature, OptionFeature, SearchFeature
from smtflow.decode.options import Options, collect_options
from smtflow.decode.proposals import Proposer, unknown_tokens, with_proposals
from smtflow.decode.protection import Protection
from smtflow.decode.search import Limits, SearchModel, search
from smtflow.decode.search_model import search_model
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import WIDEST_BEAM, DecodeSettings
from smtflow.text.glossary import Term
from smtflow.text.intact import walls_of

# A batch shares the options of its common phrases; a chunk is one thread's task.
BATCH_SENTENCES = 2000
_CHUNK_SENTENCES = 25
# A list that pruning left short is searched again, with a beam wider by each of these factors.
_WIDENINGS = (1, 4, 16)
# Below this, a list's scores differ only by rounding.
LEAST_SPREAD = 1e-4


class _Batch(NamedTuple):
    sources: Text
    walls: np.ndarray
    options: Options
    option_values: np.ndarray
    model: SearchModel


class _Candidates(NamedTuple):
    options: Ragged
    source_spans: np.ndarray
    features: np.ndarray
    scores: np.ndarray
    summed_scores: np.ndarray


@kernel
def _add_rows(values: np.ndarray, rows: np.ndarray, offsets: np.ndarray, sums: np.ndarray) -> None:
    for path in range(len(sums)):
        for step in range(offsets[path], offsets[path + 1]):
            for column in range(values.shape[1]):
                sums[path, column] += values[rows[step], column]


def _sum_along(paths: Ragged, values: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(paths), values.shape[1]))
    _add_rows(values, paths.values, paths.offsets, sums)
    return sums


def _layout(features: Sequence[Feature]) -> Layout:
    return {feature.name: len(feature.initial_weights) for feature in features}


def _side_by_side(blocks: list[np.ndarray], rows: int) -> np.ndarray:
    return np.concatenate([np.empty((rows, 0)), *blocks], axis=1, dtype=np.float32)


def _as_nbest(lists: list[_Candidates], options: Options, layout: Layout, with_sums: bool) -> NBest:
    columns = sum(layout.values())
    nothing = _Candidates(
        Ragged.from_rows([]), np.empty((0, 2), np.int32), np.empty((0, columns)), np.empty(0), np.empty(0)
    )
    used, source_spans, features, scores, summed_scores = zip(nothing, *lists, strict=True)
    paths = Ragged.concatenate(used)
    words = options.targets.sentences.take(paths.values)
    phrases = np.empty((len(words), 4), np.int32)
    phrases[:, SOURCE_START], phrases[:, SOURCE_END] = np.concatenate(source_spans).T
    phrases[:, TARGET_LENGTH], phrases[:, TABLE_ENTRY] = words.lengths, options.entries[paths.values]
    return NBest(
        Text(options.targets.vocab, Ragged(words.values, words.offsets[paths.offsets])),
        offsets_of([len(found.scores) for found in lists]),
        layout,
        np.concatenate(features, dtype=np.float32),
        np.concatenate(scores),
        Ragged(phrases, paths.offsets),
        np.concatenate([np.arange(len(each), dtype=np.int32) for each in scores]),
        np.concatenate(summed_scores) if with_sums else None,
    )


@dataclass(frozen=True, eq=False)
class Decoder:
    table: PhraseTable
    features: Sequence[Feature]
    weights: Weights
    settings: DecodeSettings = field(default_factory=DecodeSettings)
    protection: Protection | None = None
    """Without it, numbers and tags are words like any other, as they are to Moses."""
    with_sums: bool = False
    """Also sum each listed string's derivations in the lattice, at a scale of 1 / the spread of its list."""

    def decode(
        self, sources: Text | Annotated, threads: int | None = None, terms: Sequence[Term] = ()
    ) -> NBest:
        """Up to `settings.nbest` distinct translations of each tokenised sentence, best first."""
        sources, parts = sources if isinstance(sources, Annotated) else Annotated(sources), []
        for start, end in chunks(len(sources), BATCH_SENTENCES) or [(0, 0)]:
            own = [t._replace(sentence=t.sentence - start) for t in terms if start <= t.sentence < end]
            parts.append(self._decode_batch(self._prepare(sources.take(np.arange(start, end)), own), threads))
        return NBest.concatenate(parts)

    @property
    def _search_features(self) -> list[SearchFeature]:
        found = [feature for feature in self.features if isinstance(feature, SearchFeature)]
        return sorted(found, key=lambda feature: not feature.is_cheap)

    @property
    def _option_features(self) -> list[OptionFeature]:
        return [feature for feature in self.features if isinstance(feature, OptionFeature)]

    def _options(self, sources: Annotated, terms: Sequence[Term]) -> Options:
        options = collect_options(
            self.table, sources.words, self.settings.table_limit, self.protection, terms
        )
        unknown = unknown_tokens(options)
        for feature in self.features:
            if isinstance(feature, Proposer):
                proposals = feature.propose(sources, unknown)
                options = with_proposals(options, sources.words, feature, proposals, self.protection)
        return options

    def _prepare(self, annotated: Annotated, terms: Sequence[Term]) -> _Batch:
        in_search, on_option = self._search_features, self._option_features
        search_weights = weight_vector(_layout(in_search), self.weights)
        sources, options = annotated.words, self._options(annotated, terms)
        values = _side_by_side([feature.values(options) for feature in on_option], len(options))
        guesses = _side_by_side([feature.estimate(options) for feature in in_search], len(options))
        # Not a matrix product, whose rounding would depend on what else is in the batch.
        scores = (values * weight_vector(_layout(on_option), self.weights)).sum(axis=1)
        estimates = scores + (guesses * search_weights).sum(axis=1)
        options, kept = options.best(estimates, self.settings.table_limit)
        model = search_model(in_search, search_weights, options, scores[kept], estimates[kept])
        walls = walls_of(sources) if self.protection else np.zeros(len(options.spans), np.bool_)
        return _Batch(sources, walls, options, values[kept], model)

    def _limits(self) -> Iterator[Limits]:
        for factor in _WIDENINGS:
            beam = min(factor * self.settings.beam, WIDEST_BEAM)
            yield Limits(self.settings.distortion_limit, factor * self.settings.pops, beam)

    def _decode_sentence(self, batch: _Batch, sentence: int) -> _Candidates:
        start, end = batch.sources.sentences.offsets[sentence : sentence + 2]
        targets = batch.options.targets.sentences
        for limits in self._limits():
            graph = search(batch.model, batch.options.spans[start:end], batch.walls[start:end], limits)
            paths, scores = k_best(graph.lattice, targets, self.settings.nbest)
            if len(paths) == self.settings.nbest or not graph.pruned:
                break
        options = Ragged(graph.lattice.labels[paths.values], paths.offsets)
        features = np.hstack((_sum_along(paths, graph.values), _sum_along(options, batch.option_values)))
        sums = np.empty(0)
        if self.with_sums:
            sums = sum_paths(graph.lattice, targets, paths, 1 / max(float(scores.std()), LEAST_SPREAD))
        return _Candidates(options, graph.source_spans.take(paths.values, axis=0), features, scores, sums)

    def _decode_chunk(self, batch: _Batch, bounds: tuple[int, int]) -> list[_Candidates]:
        return [self._decode_sentence(batch, sentence) for sentence in range(*bounds)]

    def _decode_batch(self, batch: _Batch, threads: int | None) -> NBest:
        layout = _layout([*self._search_features, *self._option_features])
        tasks = chunks(len(batch.sources), _CHUNK_SENTENCES)
        done = map_threads(partial(self._decode_chunk, batch), tasks, threads if len(tasks) > 1 else 1)
        lists = [found for chunk in with_progress(done, len(tasks), "decoding") for found in chunk]
        return _as_nbest(lists, batch.options, layout, self.with_sums)
