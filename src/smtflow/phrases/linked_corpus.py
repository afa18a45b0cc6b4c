"""A corpus whose links can be followed from either side. A position counts tokens from the corpus's start."""

from functools import partial
from typing import NamedTuple

import numpy as np

from smtflow.align.link_checks import check_links
from smtflow.core.errors import InputError
from smtflow.core.jit import inner
from smtflow.core.links import Links
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.text import Bitext

_MAX_POSITION = np.iinfo(np.int32).max
_CHUNK_SENTENCES = 1 << 11


class Side(NamedTuple):
    words: np.ndarray
    """int32 [tokens]"""
    sentence_offsets: np.ndarray
    link_offsets: np.ndarray
    """int32 [tokens + 1]: the token at `p` is linked to `partners[link_offsets[p]:link_offsets[p + 1]]`."""
    partners: np.ndarray
    """int32 [links]: positions on the other side, rising and distinct for each token."""


class LinkedCorpus(NamedTuple):
    source: Side
    target: Side
    sentence_of_source_token: np.ndarray


@inner
def is_unaligned(side: Side, position: int) -> bool:
    return side.link_offsets[position] == side.link_offsets[position + 1]


def _side(bitext: Bitext, links: Links, column: int) -> Side:
    """The side whose positions are in that column of the links."""
    texts = bitext.source.sentences, bitext.target.sentences
    own, other = texts[column], texts[1 - column]
    link_offsets, partners = np.zeros(len(own.values) + 1, np.int32), np.empty(len(links.values), np.int32)
    for start, end in chunks(len(links), _CHUNK_SENTENCES):
        chunk, first, last = links.slice(start, end), own.offsets[start], own.offsets[end]
        codes = np.repeat((own.offsets[start:end] - first) << 32 | other.offsets[start:end], chunk.lengths)
        codes += chunk.values[:, column].astype(np.int64) << 32 | chunk.values[:, 1 - column]
        codes.sort()
        codes = codes[np.diff(codes, prepend=-1) != 0]
        done = link_offsets[first]
        partners[done : done + len(codes)] = codes & _MAX_POSITION
        link_offsets[first + 1 : last + 1] = done + np.bincount(codes >> 32, minlength=last - first).cumsum()
    return Side(own.values, own.offsets, link_offsets, partners[: link_offsets[-1]])


def link_corpus(bitext: Bitext, links: Links, threads: int | None = None) -> LinkedCorpus:
    check_links(bitext, links)
    source, target = bitext.source.sentences, bitext.target.sentences
    if max(len(source.values), len(target.values), len(links.values)) > _MAX_POSITION:
        raise InputError(
            f"the corpus is over the limit of {_MAX_POSITION:,} words a side, or links. Use a part of it."
        )
    source_side, target_side = map_threads(partial(_side, bitext, links), range(2), threads)
    return LinkedCorpus(
        source_side, target_side, np.arange(len(source), dtype=np.int32).repeat(source.lengths)
    )
