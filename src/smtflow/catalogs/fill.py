"""Filling a catalog's untranslated entries for a translator to review. No other byte of it changes."""

import logging
from pathlib import Path

from smtflow.catalogs.suggestions import FillCounts, Translator
from smtflow.core.errors import InputError
from smtflow.core.lines import open_input, open_output
from smtflow.system import System
from smtflow.text.glossary import Glossary

_PO, _XLIFF = (".po", ".pot"), (".xlf", ".xliff")
_COMPRESSED = (".gz", ".bz2", ".xz")

_log = logging.getLogger(__name__)


def _suffix(path: str | Path) -> str:
    name = Path(str(path).lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSED else name.suffix


def is_catalog(path: str | Path) -> bool:
    return _suffix(path) in (*_PO, *_XLIFF)


def fill_catalog(
    system: System,
    source: str | Path,
    output: str | Path,
    *,
    glossary: Glossary | None = None,
    min_confidence: float = 0.0,
    threads: int | None = None,
) -> FillCounts:
    """Fill a PO, POT or XLIFF file. `output` may be the same file, or `-`.

    Machine output below `min_confidence` is not written. Matches from the memory always are.
    """
    # The parsers would slow the start of every translation, and `is_catalog` is asked on each.
    from smtflow.catalogs.po import fill_po
    from smtflow.catalogs.xliff import fill_xliff
    from smtflow.corpus.formats.limits import check_expansion

    path = Path(source)
    if not is_catalog(path):
        raise InputError(f"this is not a catalog. Name one of: {', '.join((*_PO, *_XLIFF))}.", path)
    check_expansion(path)
    with open_input(path) as stream:
        content = stream.read()
    fill = fill_po if _suffix(path) in _PO else fill_xliff
    filled, counts = fill(path, content, Translator(system, glossary, threads, min_confidence))
    with open_output(output) as stream:
        stream.write(filled)
    _log.info(
        "filled %d entries from the translation memory, and %d by machine, which are marked for review",
        counts.from_memory,
        counts.by_machine,
    )
    for reason, number in counts.left.items():
        _log.warning("left %d untranslated: %s", number, reason)
    return counts
