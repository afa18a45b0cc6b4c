"""Files that an entry names by URL. Each is fetched once, and kept under its SHA-256."""

import hashlib
import logging
import os
import re
import shutil
import uuid
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from smtflow.core.errors import InputError
from smtflow.settings.corpus import CorpusEntry, file_name

TIMEOUT_SECONDS = 60

_log = logging.getLogger(__name__)


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _transfer(url: str, path: Path) -> None:
    # These take longer to import than a small corpus takes to read.
    from http.client import HTTPException
    from urllib import request

    # Unlike the default opener, this has no handler that could follow a redirect to FTP.
    opener = request.OpenerDirector()
    opener.addheaders = [("User-Agent", "smtflow")]
    for handler in (
        request.ProxyHandler,
        request.HTTPHandler,
        request.HTTPSHandler,
        request.HTTPRedirectHandler,
        request.HTTPDefaultErrorHandler,
        request.HTTPErrorProcessor,
        request.UnknownHandler,
    ):
        opener.add_handler(handler())
    try:
        address = quote(url, safe="%/:=&?~#+!$,;'@()*[]")
        with opener.open(address, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as stream:
            shutil.copyfileobj(response, stream)
            if response.length:
                raise HTTPException(f"it ended {response.length:,} bytes early")
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"the download failed ({error}). Check the address and the network, or name a local copy.",
            url,
        ) from None


def download(url: str, checksum: str, path: Path) -> None:
    """The file appears only once it is whole and verified. A sound copy is left alone."""
    if path.is_file() and _sha256(path) == checksum:
        return
    _log.info("downloading %s", url)
    path.parent.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.parent.with_name(f".{uuid.uuid4().hex}")
    try:
        _transfer(url, unfinished)
        if (found := _sha256(unfinished)) != checksum:
            raise InputError(
                f"its SHA-256 is {found}, but `sha256` says {checksum}. "
                "Check the address; if you trust the file as it is now, correct the checksum.",
                url,
            )
        path.parent.mkdir(exist_ok=True)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def planned_downloads(entry: CorpusEntry, folder: Path) -> list[tuple[str, str, Path]]:
    """Each URL, its checksum, and its place under `folder`. The name is kept for its suffixes."""
    return [
        (
            url,
            checksum,
            folder / checksum / (re.sub(r"[^\w.-]", "_", file_name(url))[-60:].strip(".") or "file"),
        )
        for url, checksum in zip(entry.urls, entry.sha256, strict=True)
    ]


def local_entry(entry: CorpusEntry, folder: Path) -> CorpusEntry:
    """The entry with each URL's place under `folder` in its stead. Nothing is fetched."""
    paths = {url: path for url, _, path in planned_downloads(entry, folder)}
    file, source, *target = (
        paths[place] if isinstance(place, str) else place
        for place in (entry.file, entry.source, *entry.target)
    )
    return entry.model_copy(update={"file": file, "source": source, "target": tuple(target), "sha256": ()})


def fetch_entry(entry: CorpusEntry) -> CorpusEntry:
    """The entry with local files only. Downloads are kept in the user's cache."""
    folder = Path(os.environ.get("SMTFLOW_CACHE") or user_cache_path("smtflow")) / "downloads"
    for planned in planned_downloads(entry, folder):
        download(*planned)
    return local_entry(entry, folder)
