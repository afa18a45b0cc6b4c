"""Which files a corpus entry stands for. Nothing here reads them, so a dry run stays quick."""

from importlib.util import find_spec
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.languages import base_language, language_tag
from smtflow.settings.corpus import CorpusEntry


def _package_folders(package: str) -> list[Path]:
    # `find_spec` would import the parents of a dotted name, and so run their code.
    top, *inner = package.split(".")
    spec = find_spec(top) if top.isidentifier() else None
    roots = (spec.submodule_search_locations if spec else None) or []
    folders = [folder for root in roots if (folder := Path(root, *inner)).is_dir()]
    if not folders:
        raise InputError(f"the package {package} is not installed. Install it, or check its import name.")
    return folders


def _catalogs_by_language(package: str) -> dict[str, dict[str, Path]]:
    """Each language's catalogs, under names that are the same in every language."""
    by_language: dict[str, dict[str, Path]] = {}
    for folder in _package_folders(package):
        for path in sorted(folder.rglob("[!.]*.po")):
            parts = list(path.relative_to(folder).with_suffix("").parts)
            code = parts.pop(-3 if len(parts) > 2 and parts[-2] == "LC_MESSAGES" else -1)
            by_language.setdefault(language_tag(code), {})["/".join(parts)] = path
    return by_language


def translated_languages(source_language: str, target_language: str) -> list[str]:
    """Those of the two languages that need a catalog. English needs none: it is the messages' own text."""
    languages = [source_language, target_language]
    foreign = [code for code in languages if base_language(code) != "en"]
    return foreign or [code for code in languages if language_tag(code) not in ("en", "en_us")] or languages


def package_catalogs(
    package: str, source_language: str, target_language: str
) -> list[tuple[Path, Path | None]]:
    """Each catalog of the first translated language, with the other language's. English may lack one."""
    by_language = _catalogs_by_language(package)
    translated = translated_languages(source_language, target_language)
    sides = []
    for language in (source_language, target_language):
        sides.append(by_language.get(language_tag(language)) or by_language.get(base_language(language), {}))
        if language in translated and not sides[-1]:
            near = [code for code in by_language if base_language(code) == base_language(language)]
            known = ", ".join(sorted(near or by_language))
            remedy = f"Choose from: {known}." if known else "It has none at all: name another package."
            raise InputError(f"the package {package} has no PO catalogs in {language!r}. {remedy}")
    leading, other = sides if translated[0] == source_language else sides[::-1]
    return [
        (path, other.get(name)) for name, path in leading.items() if name in other or len(translated) == 1
    ]


def _existing(path: Path) -> Path:
    if not path.exists():
        raise InputError("no such file. Check the path.", path)
    return path


def _visible_files(folder: Path) -> set[Path]:
    names = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
    return {name for name in names if not any(part.startswith(".") for part in name.parts)}


def document_files(source: Path | str, target: Path | str) -> list[tuple[str, Path, Path]]:
    """The name and the two files of each document, given two files or two folders of same-named files."""
    source, target = Path(source), Path(target)
    if _existing(source).is_dir() != _existing(target).is_dir():
        raise InputError(f"only one of {source} and {target} is a folder. Name two files or two folders.")
    if not source.is_dir():
        return [(source.name, source, target)]
    source_names, target_names = _visible_files(source), _visible_files(target)
    if lone := min(source_names ^ target_names, default=None):
        here, there = (source, target) if lone in source_names else (target, source)
        raise InputError(f"it has no partner {there / lone}. Add that file, or move this away.", here / lone)
    if not source_names:
        raise InputError("the folder has no documents. Check the path.", source)
    return [(name.as_posix(), source / name, target / name) for name in sorted(source_names)]


def entry_files(entry: CorpusEntry, source_language: str, target_language: str) -> list[Path]:
    """Every file that reading the entry would open, once its URLs are fetched. A missing one is an error."""
    if entry.package:
        catalogs = package_catalogs(entry.package, source_language, target_language)
        return [path for paths in catalogs for path in paths if path]
    if entry.source and entry.unit == "document":
        paths = [path for _, *sides in document_files(entry.source, entry.target[0]) for path in sides]
    else:
        paths = [Path(path) for path in entry.places]
    for path in paths:
        if _existing(path).is_dir():
            raise InputError("this is a folder. Name a file, or add `unit: document` for documents.", path)
    return paths
