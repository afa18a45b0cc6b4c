"""The one reader and writer of text files. The path `-` means standard input or output."""

import io
import lzma
import os
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO

from isal.isal_zlib import error as IsalError
from xopen import xopen

from smtflow.core.errors import InputError

MAX_LINE_CHARACTERS = 1_000_000
LONE_RETURNS = "lines end in a lone carriage return. Save the file with LF or CRLF line ends."

_DAMAGED_ARCHIVE: tuple = (EOFError, OSError, lzma.LZMAError, zlib.error, IsalError)
# Decoding with `surrogateescape` turns bad bytes into these, which lets an error name the line.
_NOT_TEXT = frozenset(map(chr, (0, *range(0xDC80, 0xDD00))))


def normalise(line: str) -> str:
    """The one definition of a space and a normal form: any run of white space is one space; NFC."""
    if not line.isprintable() or "  " in line:
        line = " ".join(line.replace("\ufeff", "").split())
    return unicodedata.normalize("NFC", line.strip())


@contextmanager
def open_input(path: str | Path) -> Iterator[IO[bytes]]:
    """The bytes of a file, decompressed if need be. Any fault in reading them becomes an `InputError`."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else xopen(path, "rb", threads=0) as stream:
            yield stream
    except FileNotFoundError:
        raise InputError("no such file. Check the path.", path) from None
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{str(error.strerror).lower()}. Name a file that you can read.", path) from None
    except _DAMAGED_ARCHIVE as error:
        raise InputError(f"the file is damaged or cut short ({error}). Copy it again.", path) from None


def _not_text(encoding: str | None) -> str:
    if encoding is None:
        return "this is not UTF-8 text. Save it as UTF-8, or convert it, as by `iconv -f cp1252 -t utf-8`."
    return (
        f"this is not {encoding.upper()} text. Save the file as UTF-8, or name its encoding, such as cp1252 "
        "or utf-16: with `encoding:` beside its path in a config, or `--encoding` after a command."
    )


def iter_raw_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Lines as they stand, less their line ends. Only a line feed ends a line.

    Give `encoding` only where the user can set it, since an error then offers that. Otherwise it is UTF-8.
    """
    not_text = _not_text(encoding)
    too_long = f"the line is over the limit of {MAX_LINE_CHARACTERS:,} characters. Split it into sentences."
    with open_input(path) as stream:
        text = io.TextIOWrapper(stream, encoding or "utf-8", errors="surrogateescape", newline="\n")
        number = 0
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(LONE_RETURNS if "\r" in line.rstrip("\r\n") else too_long, path, number)
                line = line.rstrip("\r\n").removeprefix("\ufeff")
                if not line.isprintable() and not _NOT_TEXT.isdisjoint(line):
                    raise InputError(not_text, path, number)
                yield line
        except UnicodeError:
            raise InputError(not_text, path, number + 1) from None
        finally:
            text.detach()


def iter_lines(path: str | Path, encoding: str | None = None) -> Iterator[str]:
    """Normalised lines, one at a time."""
    return map(normalise, iter_raw_lines(path, encoding))


def read_lines(path: str | Path, encoding: str | None = None) -> list[str]:
    return list(iter_lines(path, encoding))


def common_length(paths: Sequence[str | Path], lengths: Sequence[int], filled: Sequence[int]) -> int:
    """The length of parallel files, given each one's lines with and without its trailing blank ones."""
    short, long = lengths.index(min(lengths)), filled.index(max(filled))
    if lengths[short] < filled[long]:
        raise InputError(
            f"{paths[long]} has {filled[long]} lines but {paths[short]} has {lengths[short]}. "
            "Parallel files need the same number of lines: look for a missing or a broken one."
        )
    return lengths[short]


def filled_length(lines: Sequence[object]) -> int:
    """The number of lines up to the last one that is not empty."""
    return next((count for count in range(len(lines), 0, -1) if lines[count - 1]), 0)


def read_parallel(paths: Sequence[str | Path], encoding: str | None = None) -> list[list[str]]:
    """Files that match line for line. Surplus blank lines at the end of one are dropped."""
    sides = [read_lines(path, encoding) for path in paths]
    length = common_length(paths, [len(side) for side in sides], [filled_length(side) for side in sides])
    return [side[:length] for side in sides]


@contextmanager
def _replace_when_done(path: Path) -> Iterator[IO[bytes]]:
    path = path.resolve()
    unfinished = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with xopen(unfinished, "wb", threads=0) as stream:
            yield stream
        unfinished.replace(path)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror}. Check the path and the disk.", path) from None
    finally:
        if unfinished.exists():
            unfinished.unlink()


def open_output(path: str | Path) -> AbstractContextManager[IO[bytes]]:
    """A file that appears only once it is whole, compressed if its name ends in .gz, .bz2 or .xz."""
    path = Path(path)
    if str(path) == "-":
        return nullcontext(sys.stdout.buffer)
    if path.is_relative_to("/dev") and not path.is_relative_to("/dev/shm") or path.is_fifo():  # noqa: RUF021
        return path.open("ab")
    return _replace_when_done(path)


def put_lines(stream: IO[bytes], lines: Iterable[str]) -> None:
    stream.writelines(f"{line}\n".encode() for line in lines)


def write_lines(path: str | Path, lines: Iterable[str]) -> None:
    with open_output(path) as stream:
        put_lines(stream, lines)
