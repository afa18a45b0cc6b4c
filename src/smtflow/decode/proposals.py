"""Options that are not in the phrase table, such as guesses at an unknown word."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.nbest import COPIED
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.core.text import Text
from smtflow.decode.features.base import OptionFeature
from smtflow.decode.options import Options, Proposals, touches
from smtflow.decode.protection import Protection


class Proposer(OptionFeature, ABC):
    """A feature that brings its own options, and has values on those alone."""

    entry: int
    """What a derivation shows for them in place of a table entry."""

    @abstractmethod
    def propose(self, sources: Annotated, unknown: np.ndarray) -> Proposals:
        """`unknown` tells for each token whether the table leaves it to be copied."""

    def values(self, options: Options) -> np.ndarray:
        proposals, rows = options.proposed[self.name]
        values = np.zeros((len(options), len(self.initial_weights)), np.float32)
        values[rows >= 0] = proposals.values[rows[rows >= 0]]
        return values


def unknown_tokens(options: Options) -> np.ndarray:
    phrases = options.spans[:, 0]
    unknown = phrases != ABSENT
    unknown[unknown] = options.entries[options.phrase_offsets[phrases[unknown]]] == COPIED
    return unknown


def _widened(spans: np.ndarray, width: int) -> np.ndarray:
    return np.pad(spans, ((0, 0), (0, max(width - spans.shape[1], 0))), constant_values=ABSENT)


def with_proposals(
    options: Options, sources: Text, proposer: Proposer, proposals: Proposals, protection: Protection | None
) -> Options:
    """Each span that is offered a group gets a new phrase: the options that it had, and then the group's."""
    spans = _widened(options.spans, proposals.spans.shape[1])
    offered = _widened(proposals.spans, spans.shape[1])
    starts, widths = np.nonzero((offered != ABSENT) & ~touches(options.in_term, spans.shape[1]))
    words = Ragged(sources.sentences.values[span_positions(starts, widths + 1)], offsets_of(widths + 1))
    keys = np.column_stack((SequenceSet.from_rows(words)[1], spans[starts, widths], offered[starts, widths]))
    distinct, firsts, numbers = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    phrases, groups = Text(sources.vocab, words.take(firsts)).compact(), distinct[:, 2]

    rows = span_positions(offsets_of(proposals.sizes)[groups], proposals.sizes[groups])
    owners = np.repeat(np.arange(len(groups)), proposals.sizes[groups])
    if protection is not None:
        allowed = protection.allows(phrases, proposals.targets.take(rows), owners, np.zeros(len(rows)))
        rows, owners = rows[allowed], owners[allowed]
    is_kept = np.bincount(owners, minlength=len(groups)) > 0
    changed = is_kept[numbers]
    spans[starts[changed], widths[changed]] = len(options.phrases) + numbers[changed]

    earlier = np.where(distinct[:, 1] == ABSENT, 0, np.diff(options.phrase_offsets)[distinct[:, 1]])
    repeated = span_positions(options.phrase_offsets[distinct[:, 1]], earlier)
    all_owners = np.concatenate((np.repeat(np.arange(len(groups)), earlier), owners))
    added = np.concatenate((repeated, len(options) + rows))[np.argsort(all_owners, kind="stable")]
    sizes = np.concatenate((np.diff(options.phrase_offsets), np.bincount(all_owners, minlength=len(groups))))

    count = len(proposals.targets)
    proposed = {
        name: (own, np.concatenate((own_rows, np.full(count, -1))))
        for name, (own, own_rows) in options.proposed.items()
    }
    proposed[proposer.name] = proposals, np.concatenate((np.full(len(options), -1), np.arange(count)))
    pool = replace(
        options,
        entries=np.concatenate((options.entries, np.full(count, proposer.entry))),
        targets=Text.concatenate([options.targets, proposals.targets]),
        proposed=proposed,
    )
    # Phrases that no span has any more are left out, so that their options are not scored.
    used, spans[spans != ABSENT] = np.unique(spans[spans != ABSENT], return_inverse=True)
    members = Ragged(np.concatenate((np.arange(len(options)), added)), offsets_of(sizes)).take(used)
    return replace(
        pool.take(members.values, members.offsets),
        spans=spans,
        phrases=Text.concatenate([options.phrases, phrases]).take(used),
    )
