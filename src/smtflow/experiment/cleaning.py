"""Stored results that no experiment uses."""

import re
from collections.abc import Collection
from pathlib import Path

from smtflow.experiment.store import Store

_KEY = re.compile(r"[0-9a-f]{20}")
_LOG_SUFFIXES = ("log", "benchmark.tsv", "cost.json")


def unused_results(store: Store, in_use: Collection[str]) -> list[str]:
    """Their addresses. Only a real folder that is named by a key counts; anything else is not ours."""
    folders = (
        path
        for path in store.root.glob("*/*/")
        if _KEY.fullmatch(path.name) and not (path.is_symlink() or path.parent.is_symlink())
    )
    addresses = (f"{path.parent.name}/{path.name}" for path in folders)
    return sorted(address for address in addresses if address not in in_use)


def size_of(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*"))


def remove_result(store: Store, address: str) -> None:
    store.remove(store.folder(address))
    for path in (store.job_file(address), *(store.log(address, suffix) for suffix in _LOG_SUFFIXES)):
        path.unlink(missing_ok=True)
