"""Sparse features: of very many, each candidate has a few. Each is known by a 64-bit hash of its name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from hashlib import blake2b
from typing import Self

import numpy as np

from smtflow.core.nbest import NBest
from smtflow.core.ragged import Ragged, offsets_of

ENTRY = np.dtype([("key", "<u8"), ("value", "<f4")])


def name_keys(names: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join(blake2b(name.encode(), digest_size=8).digest() for name in names), "<u8")


def sparse_rows(rows: np.ndarray, keys: np.ndarray, values: np.ndarray | float, candidates: int) -> Ragged:
    """A row of `ENTRY` for each candidate, from entries in any order. The values of a repeated key add up."""
    entries = np.empty(len(keys), ENTRY)
    entries["key"], entries["value"] = keys, values
    order = np.argsort(rows, kind="stable")
    return Ragged(entries.take(order), offsets_of(np.bincount(rows, minlength=candidates)))


def joined(parts: Sequence[Ragged]) -> Ragged:
    """For each candidate, its entries in all the parts."""
    entries = np.concatenate([part.values for part in parts])
    rows = np.concatenate([part.row_of_each_value() for part in parts])
    return sparse_rows(rows, entries["key"], entries["value"], len(parts[0]))


@dataclass(frozen=True, eq=False)
class SparseLists(NBest):
    """Lists on their way to a reranker, which turns their sparse features into one column."""

    sparse: Ragged | None = None

    def take_candidates(self, rows: np.ndarray, offsets: np.ndarray) -> Self:
        sparse = None if self.sparse is None else self.sparse.take(rows)
        return replace(super().take_candidates(rows, offsets), sparse=sparse)


def sparse_of(nbest: NBest) -> Ragged | None:
    return nbest.sparse if isinstance(nbest, SparseLists) else None


def with_sparse(nbest: NBest, sparse: Ragged | None) -> NBest:
    """The lists with these sparse features in place of any others."""
    dense = {field.name: getattr(nbest, field.name) for field in fields(NBest)}
    return NBest(**dense) if sparse is None else SparseLists(**dense, sparse=sparse)
