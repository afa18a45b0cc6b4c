"""Analogical learning (Lepage; Stroppa and Yvon; Langlais and Patry).

For an input t, find entries with x : y :: z : t, solve X : Y :: Z : ? on their outputs, and vote. The
solutions with the fewest pieces share a vote of

    exp(overlap_gain * symbols that y and z share with t - piece_cost * pieces of both proportions).

An answer's score is the log of its share of the votes. An input in the memory gets its own outputs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtflow.analogy.index import OVERLAP, PIECES, X, Y, Z, terms_of
from smtflow.analogy.memory import AnalogyMemory
from smtflow.analogy.pieces import Solutions, Tables, find_solutions, room_for, tables_for
from smtflow.core.jit import kernel
from smtflow.core.nbest import NBest
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.core.text import Text
from smtflow.settings.analogy import AnalogySettings

LAYOUT = {"AnalogyShare": 1, "AnalogySupport": 1, "AnalogyKnown": 1}
"""The score; log(1 + the proportions or stored pairs that gave the answer); 1 if it is a known output."""

_SOLUTIONS_PER_EQUATION = 4
_CHUNK = 64
_LEAST_LOG_WEIGHT = -600.0


class _Votes(NamedTuple):
    answers: Ragged
    weights: np.ndarray
    counts: np.ndarray


class _Answer(NamedTuple):
    text: str
    log_share: float
    log_support: float
    is_known: bool


_SILENCE = _Answer("", 0.0, 0.0, False)


@kernel
def _solve_outputs(
    outputs: tuple[np.ndarray, np.ndarray],
    proportions: np.ndarray,
    tables: Tables,
    most: int,
    found: Solutions,
    equations: np.ndarray,
) -> int:
    """Fill `found`, and `equations` with the proportion that each solution comes from."""
    count = 0
    for row in range(len(proportions)):
        terms = terms_of(
            outputs[0], outputs[1], proportions[row, X], proportions[row, Y], proportions[row, Z]
        )
        if len(terms[1]) + len(terms[2]) > len(terms[0]):
            end = count + _SOLUTIONS_PER_EQUATION
            room = Solutions(found.symbols[count:end], found.pieces[count:end])
            for _ in range(find_solutions(terms, tables, most, np.int64(0), room)):  # type: ignore[arg-type]
                equations[count] = row
                count += 1
    return count


def _inferred(
    memory: AnalogyMemory, symbols: np.ndarray, settings: AnalogySettings, tables: Tables
) -> _Votes:
    proportions, outputs = memory.index.proportions(symbols, settings, tables.layers), memory.outputs
    found = room_for(_SOLUTIONS_PER_EQUATION * len(proportions), memory.longest)
    equations = np.empty(len(found.pieces), np.int64)
    count = _solve_outputs(
        (outputs.values, outputs.offsets), proportions, tables, settings.max_pieces, found, equations
    )
    equations = equations[:count]
    used = proportions[equations]
    sizes = outputs.offsets[used[:, :PIECES] + 1] - outputs.offsets[used[:, :PIECES]]
    lengths = sizes[:, Y] + sizes[:, Z] - sizes[:, X]
    values = found.symbols[:count][np.arange(found.symbols.shape[1]) < lengths[:, None]]
    logs = settings.overlap_gain * used[:, OVERLAP] - settings.piece_cost * (
        used[:, PIECES] + found.pieces[:count]
    )
    weights = np.exp(np.maximum(logs - logs.max(initial=-np.inf), _LEAST_LOG_WEIGHT))
    answers, ids = SequenceSet.from_rows(Ragged(values, offsets_of(lengths)))
    return _Votes(
        answers.rows, np.bincount(ids, weights / np.bincount(equations)[equations]), np.bincount(ids)
    )


def _remembered(memory: AnalogyMemory, known_input: int) -> _Votes:
    start, end = memory.first_entries[known_input : known_input + 2]
    return _Votes(memory.outputs.slice(start, end), memory.counts[start:end], memory.counts[start:end])


def _ids_in(known: SequenceSet, rows: Ragged) -> np.ndarray:
    return known.find(rows.values, rows.offsets[:-1], rows.offsets[1:])


def _ranked(memory: AnalogyMemory, votes: _Votes, settings: AnalogySettings) -> list[_Answer]:
    is_known = _ids_in(memory.known_outputs, votes.answers) != ABSENT
    total, ranked = votes.weights.sum(), []
    for row in np.argsort(-votes.weights, kind="stable").tolist():
        if is_known[row] or not settings.known_outputs:
            text = memory.target.decode(votes.answers[row])
            # Over letters, a solution may have a space at an end or two in a row, as no output has.
            if all(text.split(" ")):
                share = votes.weights[row] / total
                ranked.append(_Answer(text, np.log(share), np.log1p(votes.counts[row]), is_known[row]))
            if len(ranked) == settings.answers:
                break
    return ranked or [_SILENCE]


def answer(
    memory: AnalogyMemory,
    inputs: Sequence[str],
    settings: AnalogySettings = AnalogySettings(),
    threads: int | None = None,
) -> NBest:
    """The answers to each input, best first. With none, it has one empty candidate whose features are 0."""
    rows = memory.source.encode(inputs)
    known = _ids_in(memory.known_inputs, rows)

    def votes_for(row: int, tables: Tables) -> _Votes:
        if known[row] != ABSENT:
            return _remembered(memory, known[row])
        return _inferred(memory, rows[row], settings, tables)

    def answer_chunk(bounds: tuple[int, int]) -> list[list[_Answer]]:
        tables = tables_for(memory.longest)
        return [_ranked(memory, votes_for(row, tables), settings) for row in range(*bounds)]

    runs = chunks(len(rows), _CHUNK)
    done = with_progress(map_threads(answer_chunk, runs, threads), len(runs), "answering by analogy")
    lists = [answers for chunk in done for answers in chunk]
    flat = [each for answers in lists for each in answers]
    features = np.array([each[1:] for each in flat], np.float64).reshape(-1, len(LAYOUT))
    return NBest(
        Text.from_lines(each.text for each in flat),
        offsets_of([len(answers) for answers in lists]),
        dict(LAYOUT),
        features.astype(np.float32),
        features[:, 0].copy(),
    )
