"""The rows of a pool that a method selects within a budget of source words."""

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.text import Text
from smtflow.select.baselines import random_ranking, tfidf_ranking
from smtflow.select.decay import Candidates, take_by_decay
from smtflow.select.index import SelectionIndex, select_for_each
from smtflow.settings.select import SelectSettings


def _within_budget(ranking: np.ndarray, lengths: np.ndarray, budget: int) -> np.ndarray:
    """As in `take_by_decay`, rows that are empty or no longer fit are passed over."""
    taken = []
    for row, length in zip(ranking.tolist(), lengths[ranking].tolist(), strict=True):
        if 0 < length <= budget:
            taken.append(row)
            budget -= length
    return np.array(taken, np.int32)


def _first_occurrences(rows: np.ndarray) -> np.ndarray:
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


def _ranking_in_turns(pool: Text, text: Text, settings: SelectSettings, threads: int | None) -> np.ndarray:
    """Every sentence's best row, then every sentence's second, and so on. Rows that none wants come last."""
    lengths, budget = pool.sentences.lengths, settings.budget(len(pool.sentences.values))
    index = SelectionIndex.build(pool, settings, threads=threads)
    # Sentences want short rows, and often the same ones. A longer list costs little more than a short one.
    count = 1 + int(8 * budget / lengths.mean() / len(text))
    while True:
        lists = select_for_each(index, text, count, threads=threads)
        ranks = np.arange(len(lists.values)) - np.repeat(lists.offsets[:-1], lists.lengths)
        wanted = _first_occurrences(lists.values[np.argsort(ranks, kind="stable")])
        if lengths[wanted].sum() >= budget or lists.lengths.max() < count:
            return _first_occurrences(np.concatenate((wanted, np.arange(len(pool)))))
        count *= 4


def select_rows(
    pool: Text, text: Text | None, settings: SelectSettings, seed: int = 0, threads: int | None = None
) -> np.ndarray:
    """Rows of `pool`, best first. `active` and `random` need no `text`. With no budget, all are ranked."""
    lengths, budget = pool.sentences.lengths, settings.budget(len(pool.sentences.values))
    if not lengths.any():
        raise InputError("the pool has no words. Give source text with a sentence a line.")
    if budget < (shortest := lengths[lengths > 0].min()):
        raise InputError(f"the budget is {budget} words, but the shortest sentence has {shortest}. Raise it.")
    if settings.method == "random":
        return _within_budget(random_ranking(pool, seed), lengths, budget)
    text = pool if settings.method == "active" else text
    if text is None or not len(text.sentences.values):
        raise InputError(f"{settings.method} selects for a text, but has none. Give the text to translate.")
    if settings.method == "tfidf":
        return _within_budget(tfidf_ranking(pool, text), lengths, budget)
    if settings.method == "per-sentence":
        return _within_budget(_ranking_in_turns(pool, text, settings, threads), lengths, budget)
    return take_by_decay(Candidates.for_text(pool, text, settings.order, threads), lengths, budget, settings)
