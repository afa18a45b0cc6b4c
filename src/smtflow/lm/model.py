"""A back-off n-gram model as an automaton with failure links (Allauzen, Mohri and Roark 2003).

    p(word | state) = the probability of the transition (state, word), if there is one,
                      else weight(state) * p(word | suffix(state))

A state is a context that some n-gram extends, or that has a back-off weight. Any other context
behaves like its suffix and gets no number, so hypotheses that differ only there recombine.
All logarithms are natural.

    unigrams     TRANSITION [words]   indexed by word: the vocabulary, then the three `MARKERS`
    transitions  TRANSITION [slots]   longer n-grams, by linear probing; a free slot has `EMPTY_STATE`
    backoffs     BACKOFF [states]     shorter contexts first
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.hashing import HASH_SEED, mix
from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab

EMPTY_STATE = 0
"""No context."""

MARKERS = ("<unk>", "<s>", "</s>")
"""ARPA's names for the ids that follow the vocabulary: `len(vocab) + UNKNOWN` and so on."""
UNKNOWN, BEGIN, END = range(len(MARKERS))

LOG_ZERO = -99 * np.log(10)
"""ARPA's stand-in for the logarithm of 0, which keeps weighted sums finite."""

# Sixteen bytes, so a probe reads one cache line and finds the whole answer there.
TRANSITION = np.dtype([("state", "<i4"), ("word", "<i4"), ("log_probability", "<f4"), ("next_state", "<i4")])
BACKOFF = np.dtype([("log_weight", "<f4"), ("suffix", "<i4")])

_CHUNK_SENTENCES = 10_000


class Automaton(NamedTuple):
    """What a kernel needs of a model."""

    unigrams: np.ndarray
    transitions: np.ndarray
    backoffs: np.ndarray
    begin_state: int
    end_word: int


@inner
def home_slot(slots: int, state: int, word: int) -> int:
    """Where the search for (state, word) starts in a table of `slots`."""
    # Scaling 32 bits of hash to the table, unlike masking, lets the table have any size.
    return ((mix(mix(HASH_SEED, state), word) >> 32) & 0xFFFFFFFF) * slots >> 32


@inner
def find_transition(transitions: np.ndarray, state: int, word: int) -> int:
    """The slot that holds (state, word), or the free one where it belongs."""
    slot = home_slot(len(transitions), state, word)
    while True:
        row = transitions[slot]
        if (row["state"] == state and row["word"] == word) or row["state"] == EMPTY_STATE:
            return slot
        slot = slot + 1 if slot + 1 < len(transitions) else 0


@inner
def advance(automaton: Automaton, state: int, word: int) -> tuple[float, int]:
    """The log probability (float64) of the model's word id `word` in `state`, and the next state (int32)."""
    log_weight = 0.0
    while state != EMPTY_STATE:
        row = automaton.transitions[find_transition(automaton.transitions, state, word)]
        if row["state"] != EMPTY_STATE:
            return log_weight + row["log_probability"], row["next_state"]
        backoff = automaton.backoffs[state]
        log_weight += backoff["log_weight"]
        state = backoff["suffix"]
    row = automaton.unigrams[word]
    return log_weight + row["log_probability"], row["next_state"]


@kernel
def _score(automaton: Automaton, words: np.ndarray, offsets: np.ndarray, scores: np.ndarray) -> None:
    for sentence in range(len(scores)):
        state, end = automaton.begin_state, offsets[sentence + 1]
        for position in range(offsets[sentence], end + 1):
            word = words[position] if position < end else automaton.end_word
            log_probability, state = advance(automaton, state, word)
            scores[sentence] += log_probability


@dataclass(frozen=True, eq=False)
class NgramModel:
    vocab: Vocab
    unigrams: np.ndarray
    transitions: np.ndarray
    backoffs: np.ndarray
    state_offsets: np.ndarray
    """int64 [order + 1]: the contexts of `n` words are the states from entry `n` up to entry `n + 1`."""

    @property
    def order(self) -> int:
        return len(self.state_offsets) - 1

    @property
    def unknown_word(self) -> int:
        return len(self.vocab) + UNKNOWN

    def word_ids(self, vocab: Vocab) -> np.ndarray:
        """For each word of `vocab`, its int32 id in this model, or `unknown_word`."""
        ids = self.vocab.ids_of(vocab)
        ids[ids == ABSENT] = self.unknown_word
        return ids

    def automaton(self) -> Automaton:
        begin_state = int(self.unigrams["next_state"][len(self.vocab) + BEGIN])
        return Automaton(self.unigrams, self.transitions, self.backoffs, begin_state, len(self.vocab) + END)

    def score(self, text: Text, threads: int | None = None) -> np.ndarray:
        """The log probability of each sentence, its end included."""
        automaton, ids, scores = self.automaton(), self.word_ids(text.vocab), np.zeros(len(text))

        def score_chunk(bounds: tuple[int, int]) -> None:
            sentences = text.sentences.slice(*bounds)
            _score(automaton, ids[sentences.values], sentences.offsets, scores[slice(*bounds)])

        parts = chunks(len(text), _CHUNK_SENTENCES)
        list(with_progress(map_threads(score_chunk, parts, threads), len(parts), "scoring sentences"))
        return scores

    def perplexity(self, text: Text, threads: int | None = None) -> float:
        """For each token, counting unknown words and the end of each sentence."""
        if not len(text):
            raise InputError("an empty text has no perplexity. Give at least one sentence.")
        return float(np.exp(-self.score(text, threads).sum() / (len(text.sentences.values) + len(text))))
