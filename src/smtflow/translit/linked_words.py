"""The pairs of words that a corpus links one to one, which are the candidates for mining.

Text without spaces has a token for each character. There, the characters of one script that are linked to
one word count as a word, with any unlinked ones between. If their run has no other link, all of it does.
"""

from collections import Counter

import numpy as np
import regex

from smtflow.core.links import Links
from smtflow.core.parallel import chunks
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.text.marks import UNSPACED
from smtflow.text.scripts import in_script, letter_script, usual_script
from smtflow.text.tokenizer import is_spaced

_BLOCK_SENTENCES = 20_000
_starts_unspaced = regex.compile(UNSPACED).match


def _run_kinds(vocab: Vocab) -> np.ndarray:
    """For each unspaced letter a number for its script, and 0 for all other words."""
    numbers = {"": 0}
    scripts = (letter_script(word[0]) if _starts_unspaced(word) else "" for word in vocab.words)
    return np.array([numbers.setdefault(script, len(numbers)) for script in scripts], np.int64)


def _spans(
    source: Ragged, target: Ragged, links: Ragged, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The start and end of each source word that has a target token to itself, and that token's position."""
    sources = links.values[:, 0] + np.repeat(source.offsets[:-1], links.lengths)
    targets = links.values[:, 1] + np.repeat(target.offsets[:-1], links.lengths)
    order = np.argsort(targets * len(source.values) + sources)
    tokens, firsts, counts = np.unique(targets[order], return_index=True, return_counts=True)
    starts, ends = sources[order[firsts]], sources[order[firsts + counts - 1]] + 1

    kind = kinds[source.values]
    opens_run = np.append((kind == 0) | (kind != np.roll(kind, 1)), True)
    opens_run[source.offsets] = True
    runs, run_offsets = np.cumsum(opens_run)[starts] - 1, np.flatnonzero(opens_run)
    run_starts, run_ends = run_offsets[runs], run_offsets[runs + 1]

    links_before = offsets_of(np.bincount(sources, minlength=len(source.values)))
    kept = (ends <= run_ends) & (links_before[ends] - links_before[starts] == counts)
    whole = links_before[run_ends] - links_before[run_starts] == counts
    return np.where(whole, run_starts, starts)[kept], np.where(whole, run_ends, ends)[kept], tokens[kept]


def _count_pairs(bitext: Bitext, links: Links) -> Counter[tuple[str, str]]:
    """Only the source may be unspaced."""
    kinds, target_words = _run_kinds(bitext.source.vocab), bitext.target.vocab.words
    counts: Counter[tuple[str, str]] = Counter()
    for bounds in chunks(len(bitext), _BLOCK_SENTENCES):
        source, target = bitext.source.sentences.slice(*bounds), bitext.target.sentences.slice(*bounds)
        starts, ends, tokens = _spans(source, target, links.slice(*bounds), kinds)
        spans = Ragged(source.values[span_positions(starts, ends - starts)], offsets_of(ends - starts))
        words = (line.replace(" ", "") for line in bitext.source.vocab.decode(spans))
        counts.update(zip(words, map(target_words.__getitem__, target.values[tokens].tolist()), strict=True))
    return counts


def _own_words(text: Text, words: set[str]) -> set[str]:
    script = usual_script(text)
    return {word for word in words if len(word) > 1 and in_script(word, script)}


def linked_words(bitext: Bitext, links: Links, max_sentences: int) -> list[tuple[str, str]]:
    """Distinct pairs, each word in its side's usual script, by falling Dice coefficient of their links."""
    if len(bitext) > max_sentences:
        rows = np.arange(max_sentences) * len(bitext) // max_sentences
        bitext, links = Bitext(bitext.source.take(rows), bitext.target.take(rows)), links.take(rows)
    if is_spaced(bitext.target):
        counts = _count_pairs(bitext, links)
    else:
        swapped = _count_pairs(bitext.swapped(), Links(links.values[:, ::-1], links.offsets))
        counts = Counter({(source, target): count for (target, source), count in swapped.items()})
    source_counts: Counter[str] = Counter()
    target_counts: Counter[str] = Counter()
    for (source, target), count in counts.items():
        source_counts[source] += count
        target_counts[target] += count
    sources = _own_words(bitext.source, set(source_counts))
    targets = _own_words(bitext.target, set(target_counts))
    return sorted(
        (pair for pair in counts if pair[0] in sources and pair[1] in targets),
        key=lambda pair: -counts[pair] / (source_counts[pair[0]] + target_counts[pair[1]]),
    )
