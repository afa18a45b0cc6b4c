"""Turns the n-grams of an ARPA file into the automaton of `smtflow.lm.model`, from the unigrams up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.vocab import Vocab
from smtflow.lm.model import (
    BACKOFF,
    EMPTY_STATE,
    TRANSITION,
    Automaton,
    NgramModel,
    advance,
    find_transition,
)
from smtflow.lm.table import slot_count


class Ngrams(NamedTuple):
    """The distinct n-grams of one order. Unigrams come in the order of their ids, markers included."""

    contexts: np.ndarray
    """int32: where all words but the last stand among the n-grams of the order below; 0 for a unigram."""
    words: np.ndarray
    """int32: the last word."""
    log_probabilities: np.ndarray
    """float32."""
    log_backoffs: np.ndarray
    """float32; 0 at the highest order."""


@kernel
def _insert(
    transitions: np.ndarray, context_states: np.ndarray, ngrams: Ngrams, next_states: np.ndarray
) -> None:
    for ngram in range(len(next_states)):
        state, word = context_states[ngrams.contexts[ngram]], ngrams.words[ngram]
        row = transitions[word if state == EMPTY_STATE else find_transition(transitions, state, word)]
        row["state"], row["word"] = state, word
        row["log_probability"], row["next_state"] = ngrams.log_probabilities[ngram], next_states[ngram]


@kernel
def _back_off(automaton: Automaton, states: np.ndarray, words: np.ndarray, scores: np.ndarray) -> None:
    """Read each word as if its state had no transition for it. The states are replaced by the next ones."""
    for ngram in range(len(states)):
        backoff = automaton.backoffs[states[ngram]]
        log_probability, states[ngram] = advance(automaton, backoff["suffix"], words[ngram])
        scores[ngram] = backoff["log_weight"] + log_probability


class ModelBuilder:
    def __init__(self, vocab: Vocab, sizes: Sequence[int]) -> None:
        """`sizes` gives the number of n-grams of each order."""
        self._vocab = vocab
        self._unigrams = np.zeros(sizes[0], TRANSITION)
        self._transitions = np.zeros(slot_count(sum(sizes[1:])), TRANSITION)
        self._backoffs = np.zeros(sum(sizes[:-1]) + 1, BACKOFF)
        self._state_offsets = [EMPTY_STATE, EMPTY_STATE + 1]
        self.next_states = np.full(1, EMPTY_STATE, np.int32)
        """The state after each n-gram of the order added last."""

    def back_off(self, ngrams: Ngrams) -> tuple[np.ndarray, np.ndarray]:
        """The log probability and next state that the orders added so far give each n-gram of the next."""
        states, scores = self.next_states[ngrams.contexts], np.zeros(len(ngrams.words), np.float32)
        if len(self._state_offsets) > 2:
            _back_off(self.model().automaton(), states, ngrams.words, scores)
        return scores, states

    def add(self, ngrams: Ngrams, suffix_states: np.ndarray, extended: np.ndarray) -> None:
        """Add the next order.

        `suffix_states`, which is overwritten, holds the state after each n-gram less its first word.
        `extended` is the `contexts` of the order above.
        """
        is_state = ngrams.log_backoffs != 0
        is_state[extended] = True
        first = self._state_offsets[-1]
        end = first + int(np.count_nonzero(is_state))
        self._backoffs["log_weight"][first:end] = ngrams.log_backoffs[is_state]
        self._backoffs["suffix"][first:end] = suffix_states[is_state]
        suffix_states[is_state] = np.arange(first, end, dtype=np.int32)
        table = self._transitions if len(self._state_offsets) > 2 else self._unigrams
        _insert(table, self.next_states, ngrams, suffix_states)
        self._state_offsets.append(end)
        self.next_states = suffix_states

    def model(self) -> NgramModel:
        """The model of the orders added so far."""
        backoffs = self._backoffs[: self._state_offsets[-1]]
        offsets = np.array(self._state_offsets[:-1])
        return NgramModel(self._vocab, self._unigrams, self._transitions, backoffs, offsets)
