"""What users see under `results/`: links into the store, and copies of the few files that they take away.

Only results of the present config are ever shown. A list in the store names what was put there, so
that nothing else is ever removed. It also remembers the last result under each name.
"""

import json
import os
import platform
import unicodedata
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from smtflow.core.errors import InputError
from smtflow.core.lines import open_output
from smtflow.experiment.job import SHAPING_LIBRARIES, Job, library_version
from smtflow.experiment.plan.planner import Experiment
from smtflow.experiment.store import REPORT_FILES, Store, read_json, write_json
from smtflow.settings.combine import COMBINED


class Item(NamedTuple):
    """A link to a result or a folder in it; a copy of a file in it; or, with `text`, a note about it."""

    address: str
    inside: str = ""
    is_copy: bool = False
    text: str | None = None


def _provenance(experiment: Experiment) -> str:
    jobs = experiment.jobs
    versions = {name: library_version(library) for library, name in SHAPING_LIBRARIES.items()}
    record = {
        "config": experiment.config.model_dump(mode="json"),
        "inputs": {
            path: sha
            for job in jobs.values()
            for text in job.inputs.values()
            for path, sha in text.files.items()
        },
        "versions": {
            "smtflow": version("smtflow"),
            "Python": platform.python_version(),
            "Unicode": unicodedata.unidata_version,
            **versions,
        },
        "results": {path: job.address for path, job in jobs.items()},
    }
    return json.dumps(record, indent=1) + "\n"


def wanted_items(experiments: dict[str, Experiment], report: Job) -> dict[str, Item]:
    items = {name: Item(report.address, name, is_copy=True) for name in REPORT_FILES}
    for name, experiment in experiments.items():
        jobs = experiment.jobs
        items |= {f"{name}/{path}": Item(job.address) for path, job in jobs.items()}
        items[f"{name}/system"] = Item(jobs["build_system"].address, "system")
        items[f"{name}/experiment.json"] = Item(jobs["align_sentences"].address, text=_provenance(experiment))
        for test_set in experiment.test_sets:
            final = Item(jobs[f"evaluate/{test_set}"].address, "final.txt", is_copy=True)
            items[f"{name}/translations/{test_set}.txt"] = final
        for path, job in jobs.items():
            if job.step == "combine":
                final = Item(job.address, "final.txt", is_copy=True)
                items[f"{COMBINED}/translations/{path.partition('/')[2]}.txt"] = final
    return items


class Publisher:
    def __init__(self, store: Store, wanted: dict[str, Item]) -> None:
        self._store, self._wanted = store, wanted
        self._list = store.root / "published.json"

    def last_shown(self) -> dict[str, str | None]:
        """Each name that may be ours, with the address of the last result that it showed."""
        return read_json(self._list) if self._list.exists() else {}

    def _content(self, name: str) -> bytes | Path | None:
        """The bytes of a file, the target of a link, or None if nothing belongs there yet."""
        item = self._wanted.get(name)
        if item is None or not self._store.has(item.address):
            return None
        if item.text is not None:
            return item.text.encode()
        stored = self._store.folder(item.address) / item.inside
        if item.is_copy:
            return stored.read_bytes() if stored.exists() else None
        return Path(os.path.relpath(stored, (self._store.results / name).parent))

    def _present(self, name: str) -> bytes | Path | None:
        path = self._store.results / name
        if path.is_symlink():
            return path.readlink()
        if path.is_dir():
            raise InputError("smtflow needs this name for a link into its store. Move the folder away.", path)
        return path.read_bytes() if path.exists() else None

    def _changes(self) -> dict[str, bytes | Path | None]:
        contents = {name: self._content(name) for name in (*self.last_shown(), *self._wanted)}
        return {name: content for name, content in contents.items() if content != self._present(name)}

    def _record(self, earlier: dict[str, str | None]) -> dict[str, str | None]:
        return {
            name: item.address if self._store.has(item.address) else earlier.get(name)
            for name, item in self._wanted.items()
        }

    def is_current(self) -> bool:
        shown = self.last_shown()
        return shown == self._record(shown) and not self._changes()

    def publish(self) -> None:
        """Show every wanted result that exists, and take down the rest."""
        changes, shown = self._changes(), self.last_shown()
        # Listed first, so that after a kill nothing is left that no run knows about.
        write_json(self._list, dict.fromkeys(self._wanted) | shown)
        for name in changes:
            (self._store.results / name).unlink(missing_ok=True)
        for name, content in changes.items():
            path = self._store.results / name
            if isinstance(content, Path):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.symlink_to(content, target_is_directory=True)
            elif content is not None:
                with open_output(path) as stream:
                    stream.write(content)
            else:
                with suppress(OSError):
                    os.removedirs(path.parent)
        write_json(self._list, self._record(shown))
