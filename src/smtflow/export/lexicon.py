"""A bilingual lexicon: the phrase table's pairs of one word with one word.

The aligner's own table is over stems. For a pair of single words, the lexical weights are the
word translation probabilities of Koehn, Och and Marcu (2003), over whole words:

    p(target | source) = links between the two / links of the source word
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from smtflow.core.lines import open_output, put_lines
from smtflow.core.ragged import span_positions
from smtflow.core.vocab import Vocab
from smtflow.settings.export import LexiconSettings
from smtflow.system import System

_INVERSE_LEXICAL, _DIRECT_LEXICAL = 1, 3
_PAIR_COUNT = 2
# No joiner, tag or placeholder passes, and nothing that a spreadsheet takes for a formula or a quotation.
_WORD = regex.compile(r"(?=.*\p{L})[\p{L}\p{N}][\p{L}\p{M}\p{N}_.\u200c\u200d\u00ad]*")


class WordPair(NamedTuple):
    source: str
    target: str
    target_given_source: float
    source_given_target: float
    occurrences: int
    """How often the two words were extracted as a phrase pair."""


def _is_word(vocab: Vocab) -> np.ndarray:
    return np.array([bool(_WORD.fullmatch(token)) for token in vocab.words], np.bool_)


def word_pairs(system: System, settings: LexiconSettings = LexiconSettings()) -> list[WordPair]:
    """Sorted by source word, with its likeliest translation first."""
    table = system.models.table
    assert table.counts is not None
    phrases = np.flatnonzero(table.sources.rows.lengths == 1)
    sizes = table.entry_offsets[phrases + 1] - table.entry_offsets[phrases]
    entries = span_positions(table.entry_offsets[phrases], sizes)
    sources = np.repeat(table.sources.rows.take(phrases).values, sizes)
    starts = table.targets.offsets[entries]
    targets = table.targets.values[starts]
    probabilities = np.exp(table.scores[entries][:, [_DIRECT_LEXICAL, _INVERSE_LEXICAL]])
    counts = table.counts[entries, _PAIR_COUNT].round().astype(np.int64)

    kept = table.targets.offsets[entries + 1] - starts == 1
    kept &= _is_word(table.source_vocab)[sources] & _is_word(table.target_vocab)[targets]
    kept &= (counts >= settings.min_count) & (probabilities.min(axis=1) >= settings.min_probability)
    columns = (column[kept].tolist() for column in (sources, targets, *probabilities.T, counts))
    pairs = (
        WordPair(table.source_vocab.words[source], table.target_vocab.words[target], *figures)
        for source, target, *figures in zip(*columns, strict=True)
    )
    return sorted(pairs, key=lambda p: (p.source.casefold(), p.source, -p.target_given_source, p.target))


def _rows(pairs: Iterable[WordPair]) -> Iterable[str]:
    return ("{}\t{}\t{:.4g}\t{:.4g}\t{}".format(*pair) for pair in pairs)


def export_lexicon(system: System, output: str | Path, settings: LexiconSettings = LexiconSettings()) -> int:
    """Write the lexicon as TSV with a header. Returns the number of pairs."""
    pairs = word_pairs(system, settings)
    source, target = system.source_language, system.target_language
    # Excel reads a file as UTF-8 only if it has a byte order mark.
    mark = "" if str(output) == "-" else "\ufeff"
    with open_output(output) as stream:
        put_lines(stream, [f"{mark}{source}\t{target}\tp({target}|{source})\tp({source}|{target})\tcount"])
        put_lines(stream, _rows(pairs))
    return len(pairs)
