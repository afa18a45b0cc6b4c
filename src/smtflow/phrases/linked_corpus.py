"""A corpus whose links can be followed from either side. A position counts tokens from the corpus's start."""

from typing import NamedTuple

import numpy as np

from smtflow.align.link_checks import check_links
from smtflow.core.errors import InputError
from smtflow.core.jit import inner
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Bitext

OWN, PARTNER = range(2)
_MAX_TOKENS = np.iinfo(np.int32).max


class Side(NamedTuple):
    words: np.ndarray
    """int32 [tokens]"""
    sentence_offsets: np.ndarray
    link_offsets: np.ndarray
    """int64 [tokens + 1]: the token at `p` has `links[link_offsets[p]:link_offsets[p + 1]]`."""
    links: np.ndarray
    """int32 [links, 2], sorted and distinct: the position on this side, then on the other."""


class LinkedCorpus(NamedTuple):
    source: Side
    target: Side
    sentence_of_source_token: np.ndarray


@inner
def is_unaligned(side: Side, position: int) -> bool:
    return side.link_offsets[position] == side.link_offsets[position + 1]


def _side(sentences: Ragged, own: np.ndarray, partners: np.ndarray) -> Side:
    codes = np.sort(own << 32 | partners)
    codes = codes[np.diff(codes, prepend=-1) != 0]
    links = np.empty((len(codes), 2), np.int32)
    links[:, OWN], links[:, PARTNER] = codes >> 32, codes & _MAX_TOKENS
    link_offsets = offsets_of(np.bincount(links[:, OWN], minlength=len(sentences.values)))
    return Side(sentences.values, sentences.offsets, link_offsets, links)


def link_corpus(bitext: Bitext, links: Links) -> LinkedCorpus:
    check_links(bitext, links)
    source, target = bitext.source.sentences, bitext.target.sentences
    if max(len(source.values), len(target.values)) > _MAX_TOKENS:
        raise InputError(f"the corpus is over the limit of {_MAX_TOKENS:,} words a side. Use a part of it.")
    sources = np.repeat(source.offsets[:-1], links.lengths) + links.values[:, 0]
    targets = np.repeat(target.offsets[:-1], links.lengths) + links.values[:, 1]
    return LinkedCorpus(
        _side(source, sources, targets),
        _side(target, targets, sources),
        source.row_of_each_value().astype(np.int32),
    )
