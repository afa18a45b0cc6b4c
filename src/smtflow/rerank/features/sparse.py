"""Sparse features of words and of their classes. Each gives a row of entries for each candidate."""

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.sparse import joined, name_keys, sparse_rows
from smtflow.core.text import Text
from smtflow.rerank.features.evidence import Evidence
from smtflow.rerank.features.language_models import in_classes

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# No token has a space, so these are no word's key.
_EDGE, _WORDS, _CLASSES, _LINKED, _INSERTED, _DROPPED = name_keys(
    f" {name}" for name in ("edge", "words", "classes", "linked", "inserted", "dropped")
)


def _token_keys(text: Text) -> Ragged:
    text = text.compact()
    return Ragged(name_keys(text.vocab.words)[text.sentences.values], text.sentences.offsets)


def _counts(kind: np.uint64, rows: np.ndarray, parts: list[np.ndarray], candidates: int) -> Ragged:
    """One for each row, under a key made of the kind of feature and the keys of its parts, in order."""
    keys = np.full(len(rows), kind)
    for part in parts:
        keys = (keys ^ part) * _MULTIPLIER
    return sparse_rows(rows, keys, 1.0, candidates)


def _ngrams(kind: np.uint64, tokens: Ragged) -> list[Ragged]:
    """Unigrams, and bigrams with the sentence's edges."""
    before, after = (np.insert(tokens.values, at, _EDGE) for at in (tokens.offsets[:-1], tokens.offsets[1:]))
    rows = np.repeat(np.arange(len(tokens)), tokens.lengths + 1)
    return [
        _counts(kind, tokens.row_of_each_value(), [tokens.values], len(tokens)),
        _counts(kind, rows, [before, after], len(tokens)),
    ]


def _unlinked(kind: np.uint64, tokens: Ragged, linked: np.ndarray) -> Ragged:
    rows, keys = (np.delete(values, linked) for values in (tokens.row_of_each_value(), tokens.values))
    return _counts(kind, rows, [keys], len(tokens))


def sparse_words(evidence: Evidence) -> Ragged:
    """Words and pairs of adjacent words. With links, also linked pairs and each side's unlinked words."""
    nbest, links = evidence.nbest, evidence.links
    targets = _token_keys(nbest.candidates)
    parts = _ngrams(_WORDS, targets)
    if links is not None and evidence.sources is not None:
        sources, rows = (
            _token_keys(evidence.sources).take(nbest.sentence_of_each_candidate()),
            links.row_of_each_value(),
        )
        source, target = (
            sources.offsets[rows] + links.values[:, 0],
            targets.offsets[rows] + links.values[:, 1],
        )
        parts += [
            _counts(_LINKED, rows, [sources.values[source], targets.values[target]], len(targets)),
            _unlinked(_DROPPED, sources, source),
            _unlinked(_INSERTED, targets, target),
        ]
    return joined(parts)


def sparse_classes(evidence: Evidence) -> Ragged | None:
    """Coarse classes and pairs of adjacent ones."""
    if (models := evidence.models.coarse_lms) is None:
        return None
    return joined(_ngrams(_CLASSES, _token_keys(in_classes(evidence.nbest.candidates, models.medium))))
