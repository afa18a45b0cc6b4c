"""Digests of the source that a module runs, so that caches and stored results notice an edit."""

import hashlib
import re
from functools import cache
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parents[2]
# Parsing every module with `ast` would add a tenth of a second to each process.
_IMPORT = re.compile(
    r"^ *(?:from (smtflow[\w.]*) import (\([^)]*\)|.*)|import (smtflow[\w.]*))", re.MULTILINE
)

_LIBRARY = re.compile(r"^ *(?:from|import) (\w+)", re.MULTILINE)


@cache
def _source(module: str) -> str | None:
    base = _SOURCE_ROOT.joinpath(*module.split("."))
    for path in (base.with_suffix(".py"), base / "__init__.py"):
        if path.is_file():
            return path.read_text(encoding="utf-8")
    return None


@cache
def _direct_imports(module: str) -> frozenset[str]:
    candidates = set()
    for parent, names, whole in _IMPORT.findall(_source(module) or ""):
        candidates.add(parent or whole)
        if _SOURCE_ROOT.joinpath(*parent.split(".")).is_dir():
            candidates.update(f"{parent}.{name}" for name in re.findall(r"\w+", names))
    return frozenset(name for name in candidates if _source(name) is not None)


def imported_modules(module: str, unused: tuple[str, ...] = ()) -> list[str]:
    """`module` and every smtflow module that it imports, at any depth, except under the prefixes `unused`."""
    found, waiting = {module}, [module]
    while waiting:
        new = {name for name in _direct_imports(waiting.pop()) - found if not name.startswith(unused)}
        found |= new
        waiting.extend(new)
    return sorted(found)


@cache
def _page_files(module: str) -> str:
    """The templates, styles and scripts in a package's folder."""
    paths = sorted(_SOURCE_ROOT.joinpath(*module.split(".")).glob("[!.]*"))
    return "".join(
        path.read_text(encoding="utf-8") for path in paths if path.suffix in (".html", ".css", ".js")
    )


@cache
def source_digest(module: str, unused: tuple[str, ...] = ()) -> str:
    """Changes whenever `module` or anything that it imports from smtflow does."""
    sources = ((_source(name) or "") + _page_files(name) for name in imported_modules(module, unused))
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()[:16]


@cache
def imported_libraries(module: str) -> frozenset[str]:
    """The top-level packages that `module` imports, itself or through smtflow."""
    sources = (_source(name) or "" for name in imported_modules(module))
    return frozenset(library for source in sources for library in _LIBRARY.findall(source))


def was_edited(module: str) -> bool:
    """Whether any source behind `source_digest(module)` has changed since it was read, as before a fork."""
    return any(_source(name) != _source.__wrapped__(name) for name in imported_modules(module))
