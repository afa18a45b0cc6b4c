"""Stored models: a folder of memory-mapped `.npy` arrays and a versioned JSON header.

A model is a dataclass. Its fields are arrays, JSON values, settings, or more such dataclasses, each
perhaps optional. An array's file is named by its path through the fields, as in `vocab.spellings.slots.npy`.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from smtflow.core.errors import InputError

FORMAT_VERSION = 1
HEADER = "model.json"

Model = TypeVar("Model")


@contextmanager
def _new_folder(folder: Path) -> Iterator[Path]:
    """Build beside `folder`, then take its place. Only an earlier model is ever replaced."""
    if folder.exists() and not (folder / HEADER).exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError("this exists and is not a model. Choose another name.", folder)
    unfinished = folder.with_name(f".{os.getpid()}.{folder.name}")
    try:
        unfinished.mkdir(parents=True)
        yield unfinished
        shutil.rmtree(folder, ignore_errors=True)
        unfinished.rename(folder)
    except OSError as error:
        raise InputError(f"cannot write it: {error}. Check the path and the disk.", folder) from None
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _store(value: Any, folder: Path, name: str) -> Any:
    if isinstance(value, np.ndarray):
        np.save(folder / f"{name[1:]}.npy", np.ascontiguousarray(value), allow_pickle=False)
        return list(value.shape)
    if is_dataclass(value):
        return {f.name: _store(getattr(value, f.name), folder, f"{name}.{f.name}") for f in fields(value)}
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else value


def _load_array(path: Path, shape: list[int]) -> np.ndarray:
    try:
        # Copy-on-write maps count as writable, so kernels are not compiled again for read-only arrays.
        array = np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
    except (OSError, ValueError, EOFError):
        array = None
    if array is None or list(array.shape) != shape:
        raise InputError("the file is missing, damaged or cut short. Copy or train the model again.", path)
    return array


def _restore(kind: Any, stored: Any, folder: Path, name: str) -> Any:
    if stored is None:
        return None
    if isinstance(kind, UnionType):
        kind = next(option for option in get_args(kind) if option is not NoneType)
    if kind is np.ndarray:
        return _load_array(folder / f"{name[1:]}.npy", stored)
    if isinstance(kind, type) and is_dataclass(kind):
        kinds = get_type_hints(kind)
        return kind(
            **{
                f.name: _restore(kinds[f.name], stored[f.name], folder, f"{name}.{f.name}")
                for f in fields(kind)
            }
        )
    if hasattr(kind, "model_validate"):
        return kind.model_validate(stored)
    return tuple(stored) if get_origin(kind) is tuple else stored


def save_model(model: Any, folder: str | Path) -> None:
    with _new_folder(Path(folder).resolve()) as unfinished:
        header = {
            "format": FORMAT_VERSION,
            "kind": type(model).__name__,
            "fields": _store(model, unfinished, ""),
        }
        (unfinished / HEADER).write_text(json.dumps(header, indent=1, ensure_ascii=False), encoding="utf-8")


def load_model(kind: type[Model], folder: str | Path) -> Model:
    path = Path(folder) / HEADER
    if not path.is_file():
        raise InputError(f"no model here ({HEADER} is missing). Name the folder that training wrote.", folder)
    try:
        header = json.loads(path.read_bytes())
        if header["format"] != FORMAT_VERSION:
            raise InputError(f"the model has format {header['format']}. Upgrade smtflow to read it.", path)
        if header["kind"] != kind.__name__:
            raise InputError(f"this is a {header['kind']}. Name a {kind.__name__}.", folder)
        return _restore(kind, header["fields"], Path(folder), "")
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError("the file is damaged or cut short. Copy or train the model again.", path) from None
