"""The operation sequence model (Durrani, Schmid and Fraser 2011; Durrani and others 2013).

An aligned pair is one sequence of operations, and an n-gram model over them sees translation and
reordering together, across phrase boundaries. An operation generates a unit (`smtflow.phrases.units`), or is:

    GAP        leave the source words here for later
    FORWARD    go to the frontier, just after the rightmost word covered; every jump to the right does first
    BACK + n   go to the start of an open gap, passing n others
    CONTINUE   cover another source word of the last unit
    IDENTICAL  copy a word; learnt from the units seen once whose two sides are spelt alike

The sequences are those that Moses reads, so a model can be exported.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from smtflow.align.link_checks import check_links
from smtflow.core.jit import inner, kernel
from smtflow.core.links import Links
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT, SequenceSet, SequenceSetBuilder
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.lm.counting import count_words
from smtflow.lm.kneser_ney import train_lm
from smtflow.lm.model import UNKNOWN, NgramModel
from smtflow.phrases.units import NO_UNIT, NO_WORD, Steps, cut_into_units
from smtflow.settings.lm import DEFAULT_MEMORY_MB, LanguageModelSettings, OperationModelSettings

NOTHING = -1
GAP, FORWARD, CONTINUE, IDENTICAL, BACK = range(5)
# The search's window of 64 words holds no more.
_MOST_GAPS_PASSED = 31
FIRST_UNIT = BACK + _MOST_GAPS_PASSED + 1
# Four to get to a word, and one to cover it.
MOST_FOR_A_STEP = 5
_CHUNK_SENTENCES = 5000


@dataclass(frozen=True, eq=False)
class OperationModel:
    source_vocab: Vocab
    target_vocab: Vocab
    units: SequenceSet
    """Spelt as by `cut_into_units`. Unit `u` is operation `FIRST_UNIT + u`."""
    word_ids: np.ndarray
    """int32: each operation's id in `ngrams`."""
    ngrams: NgramModel

    def unit_ids(self, units: Ragged) -> np.ndarray:
        """Each unit's id in `ngrams`."""
        found = self.units.find(units.values, units.offsets[:-1], units.offsets[1:])
        return np.where(found == ABSENT, self.ngrams.unknown_word, self.word_ids[FIRST_UNIT + found])


@inner
def jump(
    at: int, to: int, frontier: int, is_open: bool, gaps: int, is_inside: bool
) -> tuple[int, int, int, int]:
    """The operations, some of them `NOTHING`, that lead from the source position `at` to another.

    `is_open`: the word at `at` is not covered. `gaps`: how many end between `to` and the frontier.
    `is_inside`: the word before `to` is not covered.
    """
    return (
        GAP if is_open and at < frontier else NOTHING,
        FORWARD if at < min(to, frontier) else NOTHING,
        BACK + min(gaps - 1, _MOST_GAPS_PASSED) if to < frontier else NOTHING,
        GAP if is_inside else NOTHING,
    )


@kernel
def _write_operations(steps: Steps, covered: np.ndarray, operations: np.ndarray) -> None:
    """Fill a row of `operations` for each step. `covered` holds the last sentence that covered a position."""
    for sentence in range(len(steps.offsets) - 1):
        at = frontier = 0
        for step in range(steps.offsets[sentence], steps.offsets[sentence + 1]):
            to, row = steps.positions[step], operations[step]
            if to != NO_WORD:
                if to != at:
                    gaps = 0
                    for position in range(to + 1, frontier):
                        gaps += covered[position] == sentence and covered[position - 1] != sentence
                    is_open, is_inside = covered[at] != sentence, to > 0 and covered[to - 1] != sentence
                    row[0], row[1], row[2], row[3] = jump(at, to, frontier, is_open, gaps, is_inside)
                covered[to], at, frontier = sentence, to + 1, max(frontier, to + 1)
            row[4] = CONTINUE if steps.units[step] == NO_UNIT else FIRST_UNIT + steps.units[step]


def _operations(steps: Steps) -> Ragged:
    operations = np.full((len(steps.units), MOST_FOR_A_STEP), NOTHING, np.int32)
    _write_operations(steps, np.full(steps.positions.max(initial=0) + 2, -1), operations)
    used = np.flatnonzero(operations != NOTHING)
    return Ragged(operations.ravel()[used], np.searchsorted(used, MOST_FOR_A_STEP * steps.offsets))


def operation_sequences(
    bitext: Bitext, links: Links, threads: int | None = None
) -> tuple[Ragged, SequenceSet]:
    """Each pair's operations, and the units that they generate."""
    check_links(bitext, links)

    def cut(bounds: tuple[int, int]) -> tuple[Steps, Ragged]:
        part = bitext.slice(*bounds)
        return cut_into_units(part.source.sentences, part.target.sentences, links.slice(*bounds))

    builder, parts = SequenceSetBuilder(np.dtype(np.int32)), [Ragged.from_rows([])]
    work = chunks(len(bitext), _CHUNK_SENTENCES)
    for steps, units in with_progress(map_threads(cut, work, threads), len(work), "listing operations"):
        ids = np.append(builder.add(units.values, units.offsets[:-1], units.offsets[1:]), np.int32(NO_UNIT))
        parts.append(_operations(steps._replace(units=ids[steps.units])))
    return Ragged.concatenate(parts), SequenceSet(builder.rows(), builder.slots)


def _rare_copies(bitext: Bitext, units: Ragged, counts: np.ndarray) -> np.ndarray:
    # Two words in one unit are linked, so they are a source word and a target word.
    rare = np.flatnonzero((units.lengths == 2) & (counts == 1))
    sources, targets = (units.values[units.offsets[rare] + side] // 2 for side in range(2))
    return rare[bitext.target.vocab.ids_of(bitext.source.vocab)[sources] == targets]


def train_operation_model(
    bitext: Bitext,
    links: Links,
    settings: OperationModelSettings,
    threads: int | None = None,
    *,
    folder: Path | None = None,
    memory_mb: int = DEFAULT_MEMORY_MB,
) -> OperationModel | None:
    """`folder` and `memory_mb` are for the n-grams, as in `train_lm`."""
    if not settings.order:
        return None
    sequences, units = operation_sequences(bitext, links, threads)
    counts = count_words(sequences, FIRST_UNIT + len(units), threads)
    copies = FIRST_UNIT + _rare_copies(bitext, units.rows, counts[FIRST_UNIT:])
    counts[IDENTICAL], counts[copies] = len(copies), 0
    # Numbered as the n-gram model will number them, which saves looking up millions of names.
    used = np.flatnonzero(counts)
    word_ids = np.full(len(counts), len(used) + UNKNOWN, np.int32)
    word_ids[used] = np.arange(len(used))
    merged = word_ids.copy()
    merged[copies] = word_ids[IDENTICAL]
    sequences = Ragged(merged[sequences.values], sequences.offsets)
    text = Text(Vocab.build(map(str, used.tolist()))[0], sequences)
    ngram_settings = LanguageModelSettings(order=settings.order, memory_mb=memory_mb)
    ngrams = train_lm(text, ngram_settings, threads, warn=False, folder=folder)
    return OperationModel(bitext.source.vocab, bitext.target.vocab, units, word_ids, ngrams)
