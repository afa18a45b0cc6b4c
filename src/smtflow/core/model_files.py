"""Stored models: a folder of memory-mapped `.npy` arrays and a versioned JSON header.

A model is a dataclass. Its fields are arrays, JSON values, settings, or more such dataclasses, each
perhaps optional or in a tuple or a dict. An array's file is named by its path through the fields, as in
`vocab.spellings.slots.npy`.
"""

import json
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from tokenize import TokenError
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from smtflow.core.errors import InputError

FORMAT_VERSION = 1
HEADER = "model.json"
MAX_HEADER_BYTES = 10_000_000

Model = TypeVar("Model")


@contextmanager
def new_model_folder(folder: Path) -> Iterator[Path]:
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


def describe_array(array: np.ndarray) -> str:
    return f"{array.dtype} {list(array.shape)}"


def save_array(path: Path, array: np.ndarray) -> None:
    # `np.save` misses a disk that fills during its last few kilobytes.
    with path.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
        stream.write(array.reshape(-1).view(np.uint8).data)


def _link_array(path: Path, array: np.ndarray) -> None:
    """An array that was loaded, and is still whole, shares its file if the file system can do that."""
    mapped = array.base
    if isinstance(mapped, np.memmap) and mapped.__array_interface__ == array.__array_interface__:
        with suppress(OSError):
            path.hardlink_to(str(mapped.filename))


def _store(value: Any, folder: Path, name: str, share: bool) -> Any:
    def inner(key: str | int, each: Any) -> Any:
        return _store(each, folder, f"{name}.{key}", share)

    if isinstance(value, np.ndarray):
        path = folder / f"{name[1:]}.npy"
        if share:
            _link_array(path, value)
        if not path.exists():
            save_array(path, np.ascontiguousarray(value))
        return describe_array(value)
    if is_dataclass(value):
        return {f.name: inner(f.name, getattr(value, f.name)) for f in fields(value)}
    if isinstance(value, dict):
        return {key: inner(key, each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [inner(*item) for item in enumerate(value)]
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else value


def _load_array(path: Path, description: str) -> np.ndarray:
    try:
        # Copy-on-write maps count as writable, so kernels are not compiled again for read-only arrays.
        array = np.lib.format.open_memmap(path, mode="c")
        is_whole = describe_array(array) == description and array.offset + array.nbytes == path.stat().st_size
    except (OSError, ValueError, EOFError, TypeError, OverflowError, SyntaxError, TokenError):
        is_whole = False
    if not (is_whole and array.flags.c_contiguous):
        raise InputError("the file is missing, damaged or cut short. Copy or train the model again.", path)
    return np.asarray(array)


def _fits(kind: Any, stored: Any) -> bool:
    """Whether a JSON value is of its field's type, as far as that is made of plain types."""
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if origin is UnionType:
        return any(_fits(option, stored) for option in inner)
    if origin is dict:
        return isinstance(stored, dict) and all(_fits(inner[1], each) for each in stored.values() if inner)
    if origin in (list, tuple):
        is_uniform = len(set(inner) - {...}) == 1
        return isinstance(stored, list) and all(_fits(inner[0], each) for each in stored if is_uniform)
    if origin is float:
        return isinstance(stored, int | float) and math.isfinite(stored)
    return isinstance(stored, origin) if origin in (int, bool, str, NoneType) else stored is not None


def _restore(kind: Any, stored: Any, folder: Path, name: str) -> Any:
    if not _fits(kind, stored):
        raise TypeError(name)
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
    if get_origin(kind) is tuple and is_dataclass(inner := get_args(kind)[0]):
        return tuple(_restore(inner, each, folder, f"{name}.{place}") for place, each in enumerate(stored))
    if get_origin(kind) is dict and (is_dataclass(inner := get_args(kind)[1]) or inner is np.ndarray):
        if not all(map(str.isidentifier, stored)):
            raise ValueError(name)
        return {key: _restore(inner, each, folder, f"{name}.{key}") for key, each in stored.items()}
    return tuple(stored) if get_origin(kind) is tuple else stored


def save_model(model: Any, folder: str | Path, *, share: bool = False) -> None:
    """With `share`, arrays that were loaded from another model take no more room on the disk."""
    with new_model_folder(Path(folder).resolve()) as unfinished:
        header = {
            "format": FORMAT_VERSION,
            "kind": type(model).__name__,
            "fields": _store(model, unfinished, "", share),
        }
        (unfinished / HEADER).write_text(json.dumps(header, indent=1, ensure_ascii=False), encoding="utf-8")


def load_model(kind: type[Model], folder: str | Path) -> Model:
    path = Path(folder) / HEADER
    if not path.is_file():
        raise InputError(f"no model here ({HEADER} is missing). Name the folder that training wrote.", folder)
    if path.stat().st_size > MAX_HEADER_BYTES:
        raise InputError(f"this is over the limit of {MAX_HEADER_BYTES:,} bytes. Copy the model again.", path)
    try:
        header = json.loads(path.read_bytes())
        if header["format"] != FORMAT_VERSION:
            raise InputError(f"the model has format {header['format']}. Upgrade smtflow to read it.", path)
        if header["kind"] != kind.__name__:
            raise InputError(f"this is a {header['kind']}. Name a {kind.__name__}.", folder)
        return _restore(kind, header["fields"], Path(folder), "")
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InputError("the file is damaged or cut short. Copy or train the model again.", path) from None
