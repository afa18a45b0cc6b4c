"""The word links of a decoder's candidates, from the links inside their phrases."""

import numpy as np

from smtflow.core.links import Links
from smtflow.core.nbest import SOURCE_END, SOURCE_START, TABLE_ENTRY, TARGET_LENGTH
from smtflow.core.ragged import Ragged, offsets_of


def candidate_links(derivations: Ragged, table_links: Links) -> Links:
    """A row for each derivation, phrase by phrase, with positions in the sentence and in the candidate.

    A phrase that is not in the table links each of its source words to each of its target words.
    """
    phrases = derivations.values
    widths, lengths = phrases[:, SOURCE_END] - phrases[:, SOURCE_START], phrases[:, TARGET_LENGTH]
    words_before = offsets_of(lengths)
    target_starts = words_before[:-1] - np.repeat(words_before[derivations.offsets[:-1]], derivations.lengths)

    in_table = phrases[:, TABLE_ENTRY] >= 0
    listed = table_links.take(phrases[in_table, TABLE_ENTRY])
    counts = widths * lengths
    counts[in_table] = listed.lengths
    offsets = offsets_of(counts)

    starts = np.column_stack((phrases[:, SOURCE_START], target_starts)).astype(np.int32)
    links = np.repeat(starts, counts, axis=0)
    is_listed = np.repeat(in_table, counts)
    for side in range(2):
        links[:, side][is_listed] += listed.values[:, side]
    others = np.flatnonzero(~is_listed)
    owners = np.searchsorted(offsets, others, side="right") - 1
    links[others] += np.column_stack(np.divmod(others - offsets[owners], lengths[owners])).astype(np.int32)
    return Links(links, offsets[derivations.offsets])
