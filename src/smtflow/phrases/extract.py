"""From word-aligned text to a scored phrase table, within a budget of memory.

Three passes each take a small piece at a time: `counts`, `margins` and `scoring`. Half of the budget is for
the corpus and for what waits between passes, and half for the pieces at hand.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from smtflow.core.links import Links
from smtflow.core.parallel import available_cores, map_threads, with_progress
from smtflow.core.scratch import Kept, Scratch, fetch
from smtflow.core.text import Bitext
from smtflow.phrases.counts import Pairs, count_phrases
from smtflow.phrases.margins import target_margins
from smtflow.phrases.parts import join_parts
from smtflow.phrases.pruning import Pruning
from smtflow.phrases.scoring import Scorer
from smtflow.phrases.smoothing import Smoother, tally_counts
from smtflow.phrases.table import PhraseTable
from smtflow.settings.phrases import PhraseSettings

_CORPUS_BYTES_PER_TOKEN = 30
_MARGIN_BYTES_PER_PAIR = 200
# Small groups are summed in cache, but every group reads from every run.
_MARGIN_GROUPS, _LEAST_MARGIN_PAIRS = 128, 1 << 16
_TALLIES = Pairs._fields.index("tallies")
_log = logging.getLogger(__name__)


def _margin_size(pairs: int, allowance: int, threads: int | None) -> int:
    most = allowance // (_MARGIN_BYTES_PER_PAIR * (threads or available_cores()))
    return max(min(pairs // _MARGIN_GROUPS, most), _LEAST_MARGIN_PAIRS)


def score_phrases(
    bitext: Bitext,
    batches: Iterable[Pairs],
    settings: PhraseSettings = PhraseSettings(),
    threads: int | None = None,
    scratch_folder: str | Path | None = None,
) -> Iterator[PhraseTable]:
    """From the counts of all shards, the table in parts: each is a table of some of the source phrases.

    What outgrows `settings.memory_mb` waits in `scratch_folder`, or else in the system's temporary folder.
    """
    half = settings.memory_mb * 2**20 // 2
    tokens = len(bitext.source.sentences.values) + len(bitext.target.sentences.values)
    with closing(Scratch(half - _CORPUS_BYTES_PER_TOKEN * tokens, scratch_folder)) as scratch:
        waiting: list[list[Kept]] = []
        tally, stands_alone = (
            tally_counts(np.empty(0, np.int32)),
            np.zeros(len(bitext.source.vocab), np.bool_),
        )
        for pairs in batches:
            tally += tally_counts(pairs.counts)
            stands_alone[pairs.source_words[np.repeat(pairs.source_lengths == 1, pairs.source_lengths)]] = (
                True
            )
            waiting.append(list(map(scratch.keep, pairs)))
        total, smoother = int(tally.sum()), Smoother.fit(tally, settings.smoothing)
        size = _margin_size(total, half, threads)
        margins = target_margins([kept[_TALLIES] for kept in waiting], smoother, scratch, size, threads)
        pruning = Pruning.choose(settings, total, stands_alone)
        if pruning:
            _log.info("pruning %d phrase pairs", total)
        scorer = Scorer(bitext.source.vocab, bitext.target.vocab, smoother, pruning)

        def score(batch: int) -> PhraseTable:
            pairs = Pairs(*map(fetch, waiting[batch]))
            waiting[batch].clear()
            return scorer.table(pairs, fetch(margins[batch]))

        parts = map_threads(score, range(len(waiting)), threads)
        yield from with_progress(parts, len(waiting), "scoring phrases")


def extract_phrases(
    bitext: Bitext,
    links: Links,
    settings: PhraseSettings = PhraseSettings(),
    threads: int | None = None,
) -> PhraseTable:
    """The phrase pairs that are consistent with `links`, with their scores, links and counts, in memory."""
    batches = count_phrases(bitext, links, settings, threads=threads)
    return join_parts(score_phrases(bitext, batches, settings, threads), threads)
