"""Graph decoding: a beam search for the walks that best match the prediction, word by word.

    Regression0    for each n-gram length, the fall in ‖φ(y) - Wφ(x)‖²: 2 left - 1 at each step, where
                   `left` is the n-gram's predicted count less its uses so far
    LogCount0      for each n-gram length, Σ log(left), with `left` held between 0.02 and 1
    LM0            the language model
    WordPenalty0   minus the length
    Length0        minus the distance from the length that the source leads one to expect

A walk's future depends on all the n-grams that it has used, so walks are not recombined.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.lattice import Lattice, k_best
from smtflow.core.nbest import Layout, NBest, Weights, weight_vector
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Text
from smtflow.lm.model import Automaton, NgramModel, advance
from smtflow.regress.graph import OFF_GRAPH, ROOT, Graph, build_graph
from smtflow.regress.prediction import Predictions
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.regress import GraphSettings

_LEAST_LEFT = 0.02
_LM, _WORD_PENALTY, _LENGTH = range(-3, 0)
# The graph's first word, the edge, ends a walk.
_END = 0


def initial_weights(order: int) -> Weights:
    return {
        "Regression0": [1.2] + [0.4] * (order - 1),
        "LogCount0": [-0.15] + [0.25] * (order - 1),
        "LM0": [0.18],
        "WordPenalty0": [-1.65],
        "Length0": [0.6],
    }


class _Search(NamedTuple):
    graph: Graph
    automaton: Automaton
    lm_words: np.ndarray
    expected_length: float
    weights: np.ndarray


class _Beam(NamedTuple):
    """A row for each walk."""

    lattice_nodes: np.ndarray
    scores: np.ndarray
    lm_states: np.ndarray
    suffixes: np.ndarray
    """[walks, order]: the nodes of the last 0, 1, ... words."""
    uses: np.ndarray
    """[walks, nodes]"""


@kernel
def _advance_all(
    automaton: Automaton, states: np.ndarray, words: np.ndarray, scores: np.ndarray, following: np.ndarray
) -> None:
    for walk in range(len(states)):
        for word in range(len(words)):
            scores[walk, word], following[walk, word] = advance(automaton, states[walk], words[word])


def _moves(search: _Search, beam: _Beam, length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Feature values [columns, walks, words], n-grams [order, walks, words] and language model states."""
    ngrams = search.graph.extensions[beam.suffixes.T]
    order, walks, words = ngrams.shape
    places = ngrams + beam.uses.shape[1] * np.arange(walks)[:, None]
    left = (search.graph.counts - beam.uses).ravel().take(places)
    values, states = np.zeros((2 * order + 3, walks, words)), np.empty((walks, words), np.int32)
    # The first words end no long n-gram.
    ended = min(order, length + 2)
    values[:ended] = 2 * left[:ended] - 1
    values[order : order + ended] = np.log(left[:ended].clip(_LEAST_LEFT, 1))
    _advance_all(search.automaton, beam.lm_states, search.lm_words, values[_LM], states)
    values[_WORD_PENALTY, :, _END + 1 :] = -1
    values[_LENGTH, :, _END] = -abs(length - search.expected_length)
    return values, ngrams, states


def _start(search: _Search, order: int) -> _Beam:
    suffixes = [ROOT, search.graph.extensions[ROOT, _END], *[OFF_GRAPH] * order][:order]
    state, uses = np.array([search.automaton.begin_state], np.int32), np.zeros((1, len(search.graph.counts)))
    return _Beam(np.zeros(1, np.int64), np.zeros(1), state, np.array([suffixes]), uses)


def _grow_lattice(search: _Search, order: int, width: int) -> tuple[Lattice, np.ndarray]:
    """The lattice, whose labels are places in `graph.words`, and each edge's feature values."""
    beam, nodes, edges = _start(search, order), 1, []
    longest = int(1.5 * search.expected_length) + 4 if len(search.graph.words) > 1 else 0
    for length in range(longest + 1):
        values, ngrams, states = _moves(search, beam, length)
        gains = np.einsum("c,cwv->wv", search.weights, values)
        ends = np.full(len(gains), _END)
        edges.append((beam.lattice_nodes, ends - 1, ends, gains[:, _END], values[:, :, _END].T.copy()))
        if length == longest:
            break
        totals = beam.scores[:, None] + gains[:, _END + 1 :]
        best = np.argpartition(-totals.ravel(), min(width, totals.size) - 1)[:width]
        walk, word = np.divmod(best, totals.shape[1])
        word += _END + 1
        heads, taken, uses = nodes + np.arange(len(best)), ngrams[:, walk, word].T, beam.uses[walk]
        edges.append((beam.lattice_nodes[walk], heads, word, gains[walk, word], values[:, walk, word].T))
        uses[np.arange(len(best))[:, None], taken] += taken != OFF_GRAPH
        suffixes = np.column_stack((np.full(len(best), ROOT), taken[:, :-1]))
        beam, nodes = (
            _Beam(heads, totals.ravel()[best], states[walk, word], suffixes, uses),
            nodes + len(best),
        )
    tails, heads, labels, scores, values = map(np.concatenate, zip(*edges, strict=True))
    heads[heads < 0] = nodes
    return Lattice(
        nodes + 1, tails.astype(np.int32), heads.astype(np.int32), labels.astype(np.int32), scores
    ), values


def _best_walks(search: _Search, order: int, width: int, nbest: int) -> tuple[Ragged, np.ndarray, np.ndarray]:
    lattice, values = _grow_lattice(search, order, width)
    words = search.graph.words.astype(np.int32)
    labels = Ragged(words[_END + 1 :], offsets_of(np.arange(len(words)) != _END))
    paths, scores = k_best(lattice, labels, nbest)
    spelt = labels.take(lattice.labels[paths.values])
    features = np.add.reduceat(values[paths.values], paths.offsets[:-1])
    return Ragged(spelt.values, spelt.offsets[paths.offsets]), features, scores


def decode_graphs(
    predictions: Predictions,
    language_model: NgramModel,
    weights: Weights | None = None,
    settings: GraphSettings = GraphSettings(),
    nbest: int = DecodeSettings().nbest,
    threads: int | None = None,
) -> NBest:
    """Up to `nbest` distinct translations of each sentence, best first."""
    model, lengths = predictions.model, predictions.sources.sentences.lengths
    order, automaton = model.settings.order, language_model.automaton()
    layout: Layout = {name: len(values) for name, values in initial_weights(order).items()}
    vector = weight_vector(layout, weights or initial_weights(order))
    lm_ids = language_model.word_ids(model.target.vocab)

    def decode(sentence: int) -> tuple[Ragged, np.ndarray, np.ndarray]:
        graph = build_graph(model.target, predictions.sentences[sentence], lengths[sentence])
        lm_words = np.append(automaton.end_word, lm_ids[graph.words[_END + 1 :]]).astype(np.int32)
        search = _Search(graph, automaton, lm_words, model.length_ratio * lengths[sentence], vector)
        return _best_walks(search, order, settings.beam, nbest)

    lists = list(with_progress(map_threads(decode, range(len(lengths)), threads), len(lengths), "searching"))
    nothing = Ragged.from_rows([]), np.empty((0, len(vector))), np.empty(0)
    candidates, features, scores = zip(nothing, *lists, strict=True)
    return NBest(
        Text(model.target.vocab, Ragged.concatenate(candidates)).compact(),
        offsets_of([len(each) for each in scores[1:]]),
        layout,
        np.concatenate(features, dtype=np.float32),
        np.concatenate(scores),
    )
