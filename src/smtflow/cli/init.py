"""`smtflow init`."""

import logging
import shlex
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.experiment.bundle import BUNDLE

_log = logging.getLogger(__name__)


def command(folder: Path = Path(), /) -> None:
    """Write a commented config.yaml that runs as it is, with the few documents that it names.

    Parameters
    ----------
    folder
        Where to write. It is made if need be, and no file in it is replaced.
    """
    data = sorted(path for path in (BUNDLE / "data").rglob("*") if path.is_file())
    copies = {
        folder / path.relative_to(BUNDLE): path.read_bytes() for path in (*data, BUNDLE / "config.yaml")
    }
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError("this file exists, and would be replaced. Choose another folder.", path)
    for path, content in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    _log.info(
        "wrote the default experiment; start it with: smtflow run %s",
        shlex.quote(str(folder / "config.yaml")),
    )
