"""How well a training text covers its dev and test sets.

Only the sets' n-grams and sentences go into hash tables. The training text streams past them once, in
blocks, so time is linear in it and the memory beside it is a few numbers for each sentence.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from smtflow.core.links import Links
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.core.text import Bitext, Text
from smtflow.text.tokenizer import detokenize

ORDERS = 4
_BLOCK_SENTENCES = 10_000
_UNKNOWN_WORDS_SHOWN = 12
_MATRICES, _MATRIX_TOKENS = 3, (7, 11)


class TokenizedSet(NamedTuple):
    source: Text
    references: list[Text]


def _spelling(text: Text, word: int) -> str:
    """Without the tokeniser's marks, which few fonts have."""
    return detokenize([text.vocab[word]], set_off_scripts=False)[0]


def _room(sentences: Ragged) -> np.ndarray:
    """For each token, how many tokens its sentence has from there on."""
    return np.repeat(sentences.offsets[1:], sentences.lengths) - np.arange(len(sentences.values))


def _seen_lengths(train: Ragged, queries: Ragged, threads: int | None) -> np.ndarray:
    """For each token of `queries`, the longest n-gram that starts there and occurs in `train`."""
    room = _room(queries)
    starts = [np.flatnonzero(room >= order) for order in range(1, ORDERS + 1)]
    tables = [SequenceSet.from_spans(queries.values, at, at + order) for order, at in enumerate(starts, 1)]
    seen = [np.zeros(len(table), np.bool_) for table, _ in tables]

    def mark(chunk: tuple[int, int]) -> None:
        block = train.slice(*chunk)
        block_room, at = _room(block), np.arange(len(block.values))
        for order, (table, _) in enumerate(tables, 1):
            found = table.find(block.values, at, at + order)
            seen[order - 1][found[found != ABSENT]] = True
            at = at[(found != ABSENT) & (block_room[at] > order)]

    list(map_threads(mark, chunks(len(train), _BLOCK_SENTENCES), threads))
    lengths = np.zeros(len(room), np.int64)
    for at, (_, ids), is_seen in zip(starts, tables, seen, strict=True):
        lengths[at] += is_seen[ids]
    return lengths


def _size(text: Text) -> dict[str, Any]:
    histogram = np.bincount(text.sentences.lengths)
    lengths = np.flatnonzero(histogram)
    return {
        "tokens": len(text.sentences.values),
        "words": int(np.count_nonzero(np.bincount(text.sentences.values))),
        "lengths": np.column_stack((lengths, histogram[lengths])).tolist(),
    }


def _coverage(train: Text, texts: Sequence[Text], threads: int | None) -> list[dict[str, Any]]:
    parts = [text.in_vocab(train.vocab) for text in texts]
    lengths = _seen_lengths(train.sentences, Ragged.concatenate(parts), threads)
    bounds = offsets_of([len(part.values) for part in parts])
    described = []
    for text, seen in zip(texts, np.split(lengths, bounds[1:-1]), strict=True):
        room, unknown = _room(text.sentences), Counter(text.sentences.values[seen == 0].tolist())
        commonest = unknown.most_common(_UNKNOWN_WORDS_SHOWN)
        described.append(
            _size(text)
            | {
                "ngrams": [int((room > order).sum()) for order in range(ORDERS)],
                "covered": [int((seen > order).sum()) for order in range(ORDERS)],
                "unknown_tokens": unknown.total(),
                "unknown_words": len(unknown),
                "commonest_unknown": [[_spelling(text, word), count] for word, count in commonest],
            }
        )
    return described


def _matching_sentences(train: Text, texts: Sequence[Text]) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that equal sentences share: [training sentences], perhaps `ABSENT`, and [texts, sentences]."""
    table, ids = SequenceSet.from_rows(Ragged.concatenate([text.in_vocab(train.vocab) for text in texts]))
    rows = train.sentences
    found = table.find(rows.values, rows.offsets[:-1], rows.offsets[1:])
    return found, ids.astype(np.int64).reshape(len(texts), -1)


def _overlap(train: Bitext, held: TokenizedSet) -> dict[str, int]:
    """How many of the set's sources are in the training text, and how many with one of their references."""
    train_sources, sources = _matching_sentences(train.source, [held.source])
    train_targets, targets = _matching_sentences(train.target, held.references)
    both = (train_sources != ABSENT) & (train_targets != ABSENT)
    train_pairs = train_sources[both].astype(np.int64) << 32 | train_targets[both]
    return {
        "sources": int(np.isin(sources, train_sources).sum()),
        "pairs": int(np.isin(sources << 32 | targets, train_pairs).any(axis=0).sum()),
    }


def analyse_corpus(
    train: Bitext, sets: Mapping[str, TokenizedSet], threads: int | None = None
) -> dict[str, Any]:
    """JSON values. A set's `target` is its first reference; n-grams are counted with their repeats."""
    sources = _coverage(train.source, [held.source for held in sets.values()], threads)
    targets = _coverage(train.target, [held.references[0] for held in sets.values()], threads)
    return {
        "train": {"sentences": len(train), "source": _size(train.source), "target": _size(train.target)},
        "sets": {
            name: {
                "sentences": len(held.source),
                "overlap": _overlap(train, held),
                "source": source,
                "target": target,
            }
            for (name, held), source, target in zip(sets.items(), sources, targets, strict=True)
        },
    }


def sample_alignments(train: Bitext, links: Links) -> list[dict[str, Any]]:
    """A few pairs of a size that draws well. The choice ignores the links, so aligners can be compared."""
    lengths = np.stack((train.source.sentences.lengths, train.target.sentences.lengths))
    misfit = np.abs(lengths - lengths.clip(*_MATRIX_TOKENS)).sum(axis=0)
    rows = np.lexsort((np.random.default_rng(0).random(len(train)), misfit))[:_MATRICES]
    return [
        {
            "line": row + 1,
            "source": [_spelling(train.source, word) for word in train.source.sentences[row]],
            "target": [_spelling(train.target, word) for word in train.target.sentences[row]],
            "links": links[row].tolist(),
        }
        for row in rows.tolist()
    ]
