"""Two joint models, one that reads left to right and one right to left, and their scores of candidates."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from smtflow.align.link_checks import check_links
from smtflow.core.links import Links
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import SequenceSet
from smtflow.core.text import Bitext, Text
from smtflow.neural.contexts import JUMPS, mirrored_links, steps_of
from smtflow.neural.network import HISTORY, REACH, Examples, Network
from smtflow.neural.shortlist import OTHER
from smtflow.neural.training import Sizes, train_network
from smtflow.neural.words import Encoded, WordPieces
from smtflow.settings.neural import NeuralSettings

_LEAST_PROBABILITY = 1e-9
_CHUNK_SENTENCES = 16
_MOST_ROWS = 2048


@dataclass(frozen=True, eq=False)
class JointModels:
    source: WordPieces
    target: WordPieces
    forward: Network
    backward: Network


def _examples(
    pieces: tuple[WordPieces, WordPieces],
    texts: tuple[Encoded, Encoded],
    links: Links,
    owners: np.ndarray,
    is_backward: bool,
) -> Examples:
    sources, targets = texts[0].sentences, texts[1].sentences
    if is_backward:
        links = mirrored_links(links, sources.lengths[owners], targets.lengths)
        sources, targets = sources.mirrored(), targets.mirrored()
    steps = steps_of(sources, targets, links, owners, (HISTORY, REACH))
    return Examples.of(steps, *texts, (pieces[0].embedding_count, pieces[1].embedding_count))


def _sample(bitext: Bitext, most_words: int, seed: int) -> np.ndarray:
    """The pairs to train on. Words beyond the cap would never be read, so they are left out at once."""
    order = np.random.default_rng(seed).permutation(len(bitext))
    words = np.cumsum(bitext.target.sentences.lengths[order] + 1)
    return np.sort(order[: np.searchsorted(words, most_words) + 1])


def train_joint_models(
    bitext: Bitext,
    links: Links,
    settings: NeuralSettings = NeuralSettings(),
    seed: int = 0,
    threads: int | None = None,
) -> JointModels:
    """The two train side by side, each on one thread."""
    check_links(bitext, links)
    pairs = _sample(bitext, settings.max_words, seed)
    sources, targets, links = (
        bitext.source.take(pairs).compact(),
        bitext.target.take(pairs).compact(),
        links.take(pairs),
    )
    source, target = WordPieces.learn(sources), WordPieces.learn(targets)
    texts = source.encode(sources), target.encode(targets)
    sizes = Sizes(
        source.embedding_count + target.embedding_count + JUMPS, source.rank_count, target.rank_count
    )

    def train(is_backward: bool) -> Network:
        examples = _examples((source, target), texts, links, np.arange(len(pairs)), is_backward)
        return train_network(examples, sizes, settings, np.random.default_rng([seed, is_backward]))

    with threadpool_limits(1):
        return JointModels(source, target, *map_threads(train, (False, True), threads))


def _step_scores(network: Network, examples: Examples, list_steps: np.ndarray) -> np.ndarray:
    """[steps, 2]. A list's candidates share most of their contexts, so each distinct one is run once.

    Each list is run alone, since the last bits of a matrix product can depend on its other rows.
    """
    outcomes = network.shortlist.outcomes(examples.sources, examples.words).outcomes
    probabilities = np.empty((len(outcomes), 2))
    for start, end in zip(list_steps[:-1].tolist(), list_steps[1:].tolist(), strict=True):
        inputs = examples.inputs[start:end]
        distinct, contexts = SequenceSet.from_rows(
            Ragged(inputs.ravel(), inputs.shape[1] * np.arange(len(inputs) + 1))
        )
        rows = np.empty(len(distinct), np.int64)
        rows[contexts] = np.arange(start, end)
        for first, last in chunks(len(rows), _MOST_ROWS):
            _, _, words, jumps = network.forward(examples, rows[first:last])
            steps = np.flatnonzero((first <= contexts) & (contexts < last))
            probabilities[start + steps, 0] = words[contexts[steps] - first, outcomes[start + steps]]
            probabilities[start + steps, 1] = jumps[contexts[steps] - first, examples.jumps[start + steps]]
    scores = np.log(probabilities + _LEAST_PROBABILITY)
    scores[:, 0] += np.where(outcomes == OTHER, network.shortlist.other_log_probabilities[examples.words], 0)
    return scores


def joint_scores(
    models: JointModels,
    sources: Text,
    candidates: Text,
    offsets: np.ndarray,
    links: Links,
    threads: int | None = None,
) -> np.ndarray:
    """[candidates, 4]: the log probability of the words and of the jumps, forwards and then backwards.

    Candidates `offsets[s]:offsets[s + 1]` translate source sentence `s`, and each has a row of `links`.
    """
    source, target = models.source.encode(sources), models.target.encode(candidates)

    def score(bounds: tuple[int, int]) -> np.ndarray:
        lists = offsets[bounds[0] : bounds[1] + 1]
        texts = (
            source._replace(sentences=source.sentences.slice(*bounds)),
            target._replace(sentences=target.sentences.slice(lists[0], lists[-1])),
        )
        owners, own_links = (
            np.repeat(np.arange(len(lists) - 1), np.diff(lists)),
            links.slice(lists[0], lists[-1]),
        )
        steps, columns = offsets_of(texts[1].sentences.lengths + 1), []
        for network, is_backward in ((models.forward, False), (models.backward, True)):
            examples = _examples((models.source, models.target), texts, own_links, owners, is_backward)
            columns.append(
                np.add.reduceat(_step_scores(network, examples, steps[lists - lists[0]]), steps[:-1])
            )
        return np.hstack(columns)

    parts = chunks(len(sources), _CHUNK_SENTENCES)
    with threadpool_limits(1):
        scores = map_threads(score, parts, threads if len(parts) > 1 else 1)
        return np.concatenate([np.empty((0, 4)), *with_progress(scores, len(parts), "joint models")])
