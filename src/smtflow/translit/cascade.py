"""The models of the noisy-channel cascade (Knight and Graehl 1998).

    p(words) · p(source sounds | words) · p(target sounds | source sounds)

In the last, the channel, each source sound yields one or more target sounds, with no crossing.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.text import Bitext
from smtflow.fst.machine import Machine
from smtflow.settings.translit import ChannelSettings
from smtflow.translit.alignment import align, alignable
from smtflow.translit.pairs import iter_rows


class SoundPair(NamedTuple):
    source: str
    target: str
    """Like `source`, sounds with spaces between them."""
    links: tuple[int, ...] = ()
    """If known, the source sound of each target sound, counted from 1."""


@dataclass(frozen=True)
class Channel:
    machine: Machine
    links: list[tuple[int, ...]]
    """Each training pair's likeliest links, or the given ones if used; none if it could not be aligned."""
    perplexities: tuple[float, ...]


def _link_fault(pair: SoundPair) -> str | None:
    links, sources, targets = pair.links, len(pair.source.split()), len(pair.target.split())
    rises = all(after - before in (0, 1) for before, after in pairwise(links))
    if not links or (rises and (len(links), links[0], links[-1]) == (targets, 1, sources)):
        return None
    return (
        f"the links do not fit the sounds. Give {targets} numbers, one for each target sound, "
        f"that rise from 1 to {sources} and skip none."
    )


def read_sound_pairs(path: str | Path) -> list[SoundPair]:
    """Source sounds, target sounds and perhaps links, with tabs between them."""
    pairs = []
    for line, (source, target, *rest) in iter_rows(path):
        fields = rest[0].split() if rest else []
        # What is no number becomes 0, which is no link either.
        links = tuple(int(field) if field.isdecimal() and len(field) < 10 else 0 for field in fields)
        pairs.append(SoundPair(source, target, links))
        if fault := _link_fault(pairs[-1]):
            raise InputError(fault, path, line)
    return pairs


def _pieces(pair: SoundPair) -> Iterator[tuple[str, str]]:
    """A linked pair as pairs of one source sound. Each has one alignment, so EM just counts it."""
    if fault := _link_fault(pair):
        raise InputError(f"{pair.source}: {fault}")
    sources, targets = pair.source.split(), pair.target.split()
    ends = accumulate(np.bincount(pair.links)[1:].tolist(), initial=0)
    for source, (start, end) in zip(sources, pairwise(ends), strict=True):
        yield source, " ".join(targets[start:end])


def train_channel(
    pairs: Sequence[SoundPair], settings: ChannelSettings = ChannelSettings(), threads: int | None = None
) -> Channel:
    """Count the links that are given, and learn the others by EM."""
    links = [pair.links if settings.use_links else () for pair in pairs]
    examples = [
        (number, *piece)
        for number, pair in enumerate(pairs)
        for piece in (_pieces(pair) if links[number] else [(pair.source, pair.target)])
    ]
    sounds = Bitext.from_lines((each[1] for each in examples), (each[2] for each in examples))
    rows = alignable(sounds, 1, settings.max_chunk)
    alignment = align(Bitext(sounds.source.take(rows), sounds.target.take(rows)), 1, settings, threads)
    lengths = alignment.chunks.lengths
    for row, units in zip(rows, alignment.best, strict=True):
        number = examples[row][0]
        links[number] = links[number] or tuple(np.repeat(np.arange(len(units)) + 1, lengths[units]).tolist())

    kept = np.flatnonzero(alignment.probabilities >= settings.min_probability)
    sources = [sounds.source.vocab[symbol] for symbol in alignment.symbols[kept]]
    targets = map(str.split, sounds.target.vocab.decode(alignment.chunks.take(kept)))
    entries = zip(sources, targets, np.log(alignment.probabilities[kept]).tolist(), strict=True)
    return Channel(Machine.from_table(sorted(entries)), links, alignment.perplexities)


def pronunciation_model(entries: Iterable[tuple[str, str]]) -> Machine:
    """From words to their sounds, given (word, spaced sounds). A word's variants are equally likely."""
    variants: dict[str, dict[str, None]] = {}
    for word, sounds in entries:
        variants.setdefault(word, {})[sounds] = None
    return Machine.from_table(
        (word, sounds.split(), -math.log(len(known))) for word, known in variants.items() for sounds in known
    )
