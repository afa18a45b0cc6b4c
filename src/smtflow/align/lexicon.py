"""Word translation probabilities in both directions, and Model 1 scores of candidate translations.

    log p(f | e) = Σ_j log max(FLOOR, (t(f_j | null) + Σ_i t(f_j | e_i)) / (I + 1))

This is the reranking feature of Och et al. (2004). A sentence's candidates share most of their words,
so each distinct candidate word is looked up against the source once.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.align.aligner import Aligner
from smtflow.align.cooccurrence import mirror_positions
from smtflow.align.maximisation import prune
from smtflow.align.word_forms import form_ids
from smtflow.core.errors import InputError
from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.settings.align import AlignSettings

FLOOR = 1e-7
"""The least probability of a word, and so that of an unknown one."""

_CHUNK_SENTENCES = 64


@dataclass(frozen=True, eq=False)
class Lexicon:
    settings: AlignSettings
    source_vocab: Vocab
    target_vocab: Vocab
    sources: Ragged
    """For each target word, its source words, ascending."""
    probabilities: np.ndarray
    """float32 [pairs, 2], beside `sources.values`: t(target | source), t(source | target)."""
    target_null: np.ndarray
    """float32: t(target | null)."""
    source_null: np.ndarray

    @classmethod
    def from_aligner(cls, aligner: Aligner) -> Self:
        aligner = prune(aligner)
        forward, reverse = aligner.forward, aligner.reverse
        mirrored = reverse.translation[mirror_positions(forward.given, reverse.given.offsets)]
        return cls(
            aligner.settings,
            aligner.source_vocab,
            aligner.target_vocab,
            forward.given,
            np.column_stack((forward.translation, mirrored)),
            forward.null_translation,
            reverse.null_translation,
        )


class _Table(NamedTuple):
    sources: np.ndarray
    offsets: np.ndarray
    probabilities: np.ndarray
    target_null: np.ndarray
    source_null: np.ndarray


class _Words(NamedTuple):
    """Sentences in their own vocabulary, and the lexicon's id for each word of it."""

    values: np.ndarray
    offsets: np.ndarray
    lexicon_ids: np.ndarray


class _Scratch(NamedTuple):
    slots: np.ndarray
    """For each candidate word, its row below. Rows are never reused, so an old one is plainly old."""
    forward: np.ndarray
    """[rows]: log p(word | source)."""
    reverse: np.ndarray
    """[rows of one sentence × source length]: t(source word | word)."""
    sums: np.ndarray


@inner
def _look_up(table: _Table, word: int, source: np.ndarray, reverse: np.ndarray) -> float:
    """Returns log p(word | source), and fills `reverse` with t(source word | word)."""
    total = 0.0 if word == ABSENT else table.target_null[word]
    for position in range(len(source)):
        reverse[position] = 0
        if word != ABSENT:
            low, size = table.offsets[word], table.offsets[word + 1] - table.offsets[word]
            while size > 1:
                half = size >> 1
                low += half * (table.sources[low + half] <= source[position])
                size -= half
            if size and table.sources[low] == source[position]:
                total += table.probabilities[low, 0]
                reverse[position] = table.probabilities[low, 1]
    return np.log(max(total / (len(source) + 1), FLOOR))


@kernel
def _score(
    table: _Table, sources: tuple, candidates: _Words, lists: np.ndarray, scratch: _Scratch, out: np.ndarray
) -> None:
    source_words, source_offsets = sources
    slots, forward, reverse, sums = scratch
    rows = 0
    for sentence in range(len(lists) - 1):
        source = source_words[source_offsets[sentence] : source_offsets[sentence + 1]]
        width, first_row = len(source), rows
        for candidate in range(lists[sentence], lists[sentence + 1]):
            start, end = candidates.offsets[candidate], candidates.offsets[candidate + 1]
            for position in range(width):
                sums[position] = 0 if source[position] == ABSENT else table.source_null[source[position]]
            for word in candidates.values[start:end]:
                if slots[word] < first_row:
                    column = reverse[(rows - first_row) * width :]
                    forward[rows] = _look_up(table, candidates.lexicon_ids[word], source, column)
                    slots[word] = rows
                    rows += 1
                out[candidate, 0] += forward[slots[word]]
                column = reverse[(slots[word] - first_row) * width :]
                for position in range(width):
                    sums[position] += column[position]
            for position in range(width):
                out[candidate, 1] += np.log(max(sums[position] / (end - start + 1), FLOOR))


def model1_scores(
    lexicon: Lexicon, sources: Text, candidates: Text, offsets: np.ndarray, threads: int | None = None
) -> np.ndarray:
    """float64 [candidates, 2]: log p(candidate | source) and log p(source | candidate), in nats.

    Candidates `offsets[s]:offsets[s + 1]` translate source sentence `s`.
    """
    offsets = np.ascontiguousarray(offsets, np.int64)
    whole = len(offsets) == len(sources) + 1 and offsets[0] == 0 and offsets[-1] == len(candidates)
    if not whole or (np.diff(offsets) < 0).any():
        raise InputError(
            f"the offsets do not share {len(candidates)} candidates among {len(sources)} source sentences. "
            "Give one list of candidates for each source sentence."
        )
    rows = lexicon.sources
    table = _Table(rows.values, rows.offsets, lexicon.probabilities, lexicon.target_null, lexicon.source_null)
    source_words = form_ids(sources, lexicon.source_vocab, lexicon.settings)[sources.sentences.values]
    target_ids = form_ids(candidates, lexicon.target_vocab, lexicon.settings)
    words = _Words(candidates.sentences.values, candidates.sentences.offsets, target_ids)
    scores = np.zeros((len(candidates), 2))

    def score_chunk(bounds: tuple[int, int]) -> None:
        part = slice(bounds[0], bounds[1] + 1)
        source_offsets = sources.sentences.offsets[part]
        widths = np.diff(source_offsets)
        distinct = np.minimum(np.diff(words.offsets[offsets[part]]), len(target_ids))
        scratch = _Scratch(
            np.full(len(target_ids), ABSENT, np.int32),
            np.empty(distinct.sum()),
            np.empty((distinct * widths).max(), np.float32),
            np.empty(widths.max(), np.float32),
        )
        _score(table, (source_words, source_offsets), words, offsets[part], scratch, scores)

    list(map_threads(score_chunk, chunks(len(sources), _CHUNK_SENTENCES), threads))
    return scores
