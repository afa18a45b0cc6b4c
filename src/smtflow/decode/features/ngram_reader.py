"""Reads many short word sequences with an n-gram model, each from its own state.

One look-up at a time would wait for memory at every back-off. So all sequences advance a word together,
and their probes are fetched ahead. Most (state, word) queries have been asked before, and a memo answers
those. It holds exactly what the model gives, so no result depends on what it remembers.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.hashing import HASH_SEED, mix
from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import chunks
from smtflow.core.prefetch import prefetch
from smtflow.lm.model import EMPTY_STATE, Automaton, find_transition, home_slot

# Numbers that serve as indices are unsigned, which spares Numba's test for a negative one.
READING = np.dtype([("start", "u4"), ("end", "u4"), ("state", "u4"), ("log_probability", "f4")])
"""The words `start:end`, read from `state`, which then becomes the state after them."""
_QUERY = np.dtype([("key", "i8"), ("state", "u4"), ("log_probability", "f4")])
# Two lists side by side: the unfinished readings with their queries, and the open queries with their words.
_TASK = np.dtype([("reading", "u4"), ("query", "u4"), ("open_query", "u4"), ("word", "u4")])

_SLOT_BITS = 15
_QUERIES = 1 << 14
_BLOCK_READINGS = 1 << 10


class Memo(NamedTuple):
    queries: np.ndarray
    """In the order in which they were asked. When there is no more room, all are forgotten."""
    slots: np.ndarray
    """The last query with each hash, and then the number of queries."""
    tasks: np.ndarray


def new_memo(readings: int) -> Memo:
    """For up to that many readings at a time."""
    queries = np.empty(_QUERIES + readings, _QUERY)
    return Memo(queries, np.zeros((1 << _SLOT_BITS) + 1, np.uint32), np.empty(readings, _TASK))


@inner
def _fetch_ahead(automaton: Automaton, state: int, word: int) -> None:
    slot = home_slot(len(automaton.transitions), state, word)
    prefetch(automaton.transitions, slot)
    prefetch(automaton.transitions, slot + 2)
    prefetch(automaton.backoffs, state)


@inner
def _answer(automaton: Automaton, queries: np.ndarray, tasks: np.ndarray, count: int) -> None:
    """Follow the first `count` open queries, one back-off in each pass, until the model knows their words."""
    for place in range(count):
        _fetch_ahead(automaton, queries[tasks[place]["open_query"]]["state"], tasks[place]["word"])
    while count:
        left = 0
        for place in range(count):
            number, word = tasks[place]["open_query"], tasks[place]["word"]
            query = queries[number]
            state, row = query["state"], automaton.unigrams[word]
            if state != EMPTY_STATE:
                found = automaton.transitions[find_transition(automaton.transitions, state, word)]
                if found["state"] != EMPTY_STATE:
                    row = found
                else:
                    query["log_probability"] += automaton.backoffs[state]["log_weight"]
                    query["state"] = automaton.backoffs[state]["suffix"]
                    if query["state"] != EMPTY_STATE:
                        _fetch_ahead(automaton, query["state"], word)
                        tasks[left]["open_query"], tasks[left]["word"] = number, word
                        left += 1
                        continue
            query["log_probability"] += row["log_probability"]
            query["state"] = row["next_state"]
        count = left


@kernel
def read(automaton: Automaton, words: np.ndarray, readings: np.ndarray, memo: Memo, first_word: int) -> None:
    """Models that share a memo must number their words apart in it, each from its own `first_word`."""
    queries, slots, tasks = memo
    count, used = 0, int(np.int64(slots[-1]))
    for number in range(len(readings)):
        readings[number]["log_probability"], tasks[count]["reading"] = 0.0, number
        count += readings[number]["start"] < readings[number]["end"]
    while count:
        known = used = used if used < _QUERIES else 0
        for place in range(count):
            reading = readings[tasks[place]["reading"]]
            state, word = reading["state"], words[reading["start"]]
            key = np.int64(state) << 32 | first_word + word
            slot = (mix(HASH_SEED, key) >> 64 - _SLOT_BITS) & (1 << _SLOT_BITS) - 1
            if slots[slot] >= used or queries[slots[slot]]["key"] != key:
                fresh, opened = queries[used], tasks[used - known]
                fresh["key"], fresh["state"], fresh["log_probability"] = key, state, 0.0
                opened["open_query"], opened["word"] = used, word
                slots[slot] = used
                used += 1
            tasks[place]["query"] = slots[slot]
        _answer(automaton, queries, tasks, used - known)
        left = 0
        for place in range(count):
            number = tasks[place]["reading"]
            reading, query = readings[number], queries[tasks[place]["query"]]
            reading["log_probability"] += query["log_probability"]
            reading["state"], reading["start"] = query["state"], reading["start"] + 1
            tasks[left]["reading"] = number
            left += reading["start"] < reading["end"]
        count = left
    slots[-1] = used


def read_all(automaton: Automaton, words: np.ndarray, readings: np.ndarray) -> np.ndarray:
    """The log probabilities of any number of readings."""
    memo = new_memo(_BLOCK_READINGS)
    for start, end in chunks(len(readings), _BLOCK_READINGS):
        read(automaton, words, readings[start:end], memo, 0)
    return readings["log_probability"]
