"""Following a path's steps for many source phrases at once (Koehn and Hoang 2007).

The first translation step fixes an option's length and links. A later one must agree in length, and a
generation step works word by word. Options are pruned by the product of their steps' p(output | input).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import ABSENT
from smtflow.decode.factored.tables import GenerationTable, TranslationTable, entries_of
from smtflow.settings.factors import FactorMap

DIRECT = 2
"""The column of p(target | source) among a phrase table's scores."""
# An option this many nats behind its phrase's best is dropped.
_MARGIN = 6.0
# A later translation step reads this many times its limit, since only some entries are of the right length.
_SHORTLIST_FACTOR = 5


def best_of_each(groups: np.ndarray, scores: np.ndarray, limit: int) -> np.ndarray:
    """The rows to keep: by group, and best first."""
    order = np.lexsort((-scores, groups))
    firsts = np.searchsorted(groups[order], groups[order])
    return order[
        (np.arange(len(order)) - firsts < limit) & (scores[order] >= scores[order[firsts]] - _MARGIN)
    ]


@dataclass(frozen=True, eq=False)
class Drafts:
    """Options in the making. Each array has a row for each."""

    groups: np.ndarray
    """The source phrase."""
    entries: np.ndarray
    """In the first step's table."""
    lengths: np.ndarray
    factors: dict[str, np.ndarray]
    """int32 [drafts, longest]: the target's factors so far. What lies past a draft's length is padding."""
    values: np.ndarray
    """The steps' scores, side by side."""
    scores: np.ndarray
    """[drafts, 4]: their sums, as estimates of the word table's scores."""

    def take(self, rows: np.ndarray) -> Self:
        factors = {name: ids[rows] for name, ids in self.factors.items()}
        return type(self)(
            self.groups[rows],
            self.entries[rows],
            self.lengths[rows],
            factors,
            self.values[rows],
            self.scores[rows],
        )

    def best(self, limit: int) -> Self:
        return self.take(best_of_each(self.groups, self.scores[:, DIRECT], limit))

    def rows_of(self, name: str) -> Ragged:
        ids = self.factors[name]
        return Ragged(ids[np.arange(ids.shape[1]) < self.lengths[:, None]], offsets_of(self.lengths))


def _lengths(table: TranslationTable, entries: np.ndarray) -> np.ndarray:
    offsets = table.phrases.targets.offsets
    return offsets[entries + 1] - offsets[entries]


def _with_translation(
    drafts: Drafts, table: TranslationTable, step: FactorMap, entries: np.ndarray, longest: int
) -> Drafts:
    targets, scores = table.phrases.targets, table.phrases.scores[entries]
    positions = targets.offsets[entries, None] + np.minimum(np.arange(longest), drafts.lengths[:, None] - 1)
    made = {name: table.parts[targets.values[positions], column] for column, name in enumerate(step.outputs)}
    values = np.hstack((drafts.values, scores))
    return replace(drafts, factors=drafts.factors | made, values=values, scores=drafts.scores + scores)


def start(table: TranslationTable, step: FactorMap, phrases: np.ndarray, limit: int, longest: int) -> Drafts:
    """`phrases` has each group's source phrase in the table, or `ABSENT`."""
    firsts, sizes = entries_of(table.phrases.entry_offsets, phrases, limit)
    entries, groups = span_positions(firsts, sizes), np.repeat(np.arange(len(phrases)), sizes)
    values, scores = (np.zeros((len(entries), width), np.float32) for width in (0, 4))
    blank = Drafts(groups, entries, _lengths(table, entries), {}, values, scores)
    return _with_translation(blank, table, step, entries, longest)


def translate(
    drafts: Drafts, table: TranslationTable, step: FactorMap, phrases: np.ndarray, limit: int
) -> Drafts:
    longest = next(iter(drafts.factors.values())).shape[1]
    firsts, sizes = entries_of(table.phrases.entry_offsets, phrases, _SHORTLIST_FACTOR * limit)
    entries = span_positions(firsts, sizes)
    shapes = np.repeat(np.arange(len(phrases)), sizes) * longest + _lengths(table, entries)
    kept = best_of_each(shapes, table.phrases.scores[entries, DIRECT], limit)
    drafts = drafts.best(limit * limit)
    wanted = drafts.groups * longest + drafts.lengths
    firsts, ends = (np.searchsorted(shapes[kept], wanted, side) for side in ("left", "right"))
    drafts = drafts.take(np.repeat(np.arange(len(wanted)), ends - firsts))
    return _with_translation(
        drafts, table, step, entries[kept[span_positions(firsts, ends - firsts)]], longest
    )


def generate(drafts: Drafts, table: GenerationTable, step: FactorMap, limit: int, beam: int) -> Drafts:
    """A beam search over each phrase's drafts, one position after another."""
    shape = drafts.factors[step.inputs[0]].shape
    inputs = table.find([drafts.factors[name].ravel() for name in step.inputs]).reshape(shape)
    is_word = np.arange(shape[1]) < drafts.lengths[:, None]
    rows = np.flatnonzero(~(is_word & (inputs == ABSENT)).any(axis=1))
    chosen, sums = np.zeros((len(rows), shape[1]), np.int64), np.zeros((len(rows), 2), np.float32)
    for position in range(shape[1]):
        kept = best_of_each(drafts.groups[rows], drafts.scores[rows, DIRECT] + sums[:, 1], beam)
        firsts, sizes = entries_of(table.entry_offsets, inputs[rows[kept], position], limit)
        sizes[~is_word[rows[kept], position]] = 1
        rows, chosen, sums = (each[np.repeat(kept, sizes)] for each in (rows, chosen, sums))
        chosen[:, position] = span_positions(firsts, sizes) * is_word[rows, position]
        sums += table.scores[chosen[:, position]] * is_word[rows, position, None]
    drafts = drafts.take(rows)
    return replace(
        drafts,
        factors=drafts.factors
        | {name: table.outputs[chosen, place] for place, name in enumerate(step.outputs)},
        values=np.hstack((drafts.values, sums)),
        scores=drafts.scores + np.repeat(sums, 2, axis=1),
    )
