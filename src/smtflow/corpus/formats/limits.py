"""Limits on a corpus file, all far above real use. docs/formats.md states them."""

from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.lines import MAX_LINE_CHARACTERS, open_input

MAX_EXPANSION = 200
ALWAYS_ALLOWED_BYTES = 10_000_000
TOO_LONG = f"the text is over the limit of {MAX_LINE_CHARACTERS:,} characters. Split it into sentences."


def check_expansion(path: Path) -> None:
    """Refuse a compressed bomb in a pass that keeps nothing. A pipe cannot be read twice, so it passes."""
    if not path.is_file():
        return
    room = max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size)
    with open_input(path) as stream:
        while room >= 0 and (block := stream.read(1 << 20)):
            room -= len(block)
    if room < 0:
        raise InputError(
            f"it unpacks to over the limit of {MAX_EXPANSION} times its size. "
            "If you trust it, unpack it first.",
            path,
        )
