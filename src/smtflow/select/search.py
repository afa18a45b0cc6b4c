"""A search for the parameters of feature decay: those whose selection covers most of dev's target bigrams.

Each parameter in turn walks along a list of values, in whichever direction helps, until none does.
"""

import logging
from functools import cache, lru_cache
from typing import TypeVar

from smtflow.core.errors import InputError
from smtflow.core.text import Bitext
from smtflow.select.coverage import ngram_coverage
from smtflow.select.decay import Candidates, take_by_decay
from smtflow.settings.select import DecaySettings

Decay = TypeVar("Decay", bound=DecaySettings)

_VALUES: dict[str, tuple[float, ...]] = {
    "sentence_length_exponent": (0.0, 0.4, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.4),
    "decay_factor": (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0),
    "decay_exponent": (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0),
    "idf_exponent": (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0),
    "ngram_length_exponent": (-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0),
    "order": (1, 2, 3, 4),
}

_log = logging.getLogger(__name__)


def search_decay(pool: Bitext, dev: Bitext, words: int, start: Decay, threads: int | None = None) -> Decay:
    """`start` with the best parameters found for a selection of `words` source words."""
    if not (len(dev.source.sentences.values) and (dev.target.sentences.lengths > 1).any()):
        raise InputError("the dev set has no target bigram to cover. Give one with translated sentences.")

    @lru_cache(maxsize=1)
    def candidates(order: int) -> Candidates:
        return Candidates.for_text(pool.source, dev.source, order, threads)

    @cache
    def coverage(settings: Decay) -> float:
        rows = take_by_decay(candidates(settings.order), pool.source.sentences.lengths, words, settings)
        return ngram_coverage(pool.target.take(rows), dev.target, 2, threads)[1]

    def walk(best: Decay, name: str, values: list[float]) -> Decay:
        for value in values:
            trial = best.model_copy(update={name: value})
            if coverage(trial) <= coverage(best):
                break
            best = trial
            _log.info("%s %g covers %.2f%% of dev's target bigrams", name, value, 100 * coverage(best))
        return best

    best, before = start, None
    while best != before:
        before = best
        for name, values in _VALUES.items():
            current = getattr(best, name)
            higher = walk(best, name, [value for value in values if value > current])
            lower = [value for value in reversed(values) if value < current]
            best = higher if higher != best else walk(best, name, lower)
    return best
