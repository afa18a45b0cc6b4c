"""Storing a model that is too large for memory. The files are those that `save_model` would write."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np

from smtflow.core.model_files import HEADER, describe_array, new_model_folder, save_array, save_model


class ModelParts:
    """Large arrays grow on disk by appending, since the pages of a map would count as memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._headers: dict[str, dict[str, Any]] = {}

    def append(self, name: str, rows: np.ndarray) -> None:
        """`name` is the array's path through the model's fields, as in `targets.values`."""
        path, rows = self._folder / f"{name}.npy", np.ascontiguousarray(rows)
        if name not in self._headers:
            save_array(path, rows)
            self._headers[name] = np.lib.format.header_data_from_array_1_0(rows)
            return
        with path.open("ab") as stream:
            stream.write(rows.reshape(-1).view(np.uint8).data)
        length, *others = self._headers[name]["shape"]
        self._headers[name]["shape"] = (length + len(rows), *others)

    def finish(self, model: Any) -> None:
        """Store the other fields from `model`, which has any small stand-in for each appended array."""
        rest = self._folder / "rest"
        save_model(model, rest)
        header = json.loads((rest / HEADER).read_bytes())
        for name, array_header in self._headers.items():
            path = self._folder / f"{name}.npy"
            # NumPy pads a header so that the length can grow in place.
            with path.open("r+b") as stream:
                np.lib.format.write_array_header_1_0(stream, array_header)
            *parents, field = name.split(".")
            reduce(getitem, parents, header["fields"])[field] = describe_array(np.load(path, mmap_mode="r"))
            (rest / path.name).unlink()
        (rest / HEADER).write_text(json.dumps(header, indent=1, ensure_ascii=False), encoding="utf-8")
        for path in list(rest.iterdir()):
            path.rename(self._folder / path.name)
        rest.rmdir()


@contextmanager
def model_in_parts(folder: str | Path) -> Iterator[ModelParts]:
    """The folder appears only if the block, which must call `finish`, ends well."""
    with new_model_folder(Path(folder).resolve()) as unfinished:
        yield ModelParts(unfinished)
