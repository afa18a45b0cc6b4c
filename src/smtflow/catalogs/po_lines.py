"""Where each entry stands among a PO file's lines, so that it can be edited with no other byte changed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from translate.storage.pypo import quoteforpo

_MEMORY_NOTE = b"# smtflow: exact match from the translation memory"
_KEYWORD = re.compile(rb"msgctxt|msgid_plural|msgid|msgstr")


@dataclass
class EntryLines:
    comments: list[int]
    keyword: int
    """The line of its `msgctxt` or `msgid`."""
    translation: list[int] = field(default_factory=list)


def locate_entries(lines: Sequence[bytes]) -> list[EntryLines]:
    """All but the obsolete entries, the header included."""
    entries: list[EntryLines] = []
    comments: list[int] = []
    for number, line in enumerate(map(bytes.strip, lines)):
        keyword = found[0] if (found := _KEYWORD.match(line)) else b""
        if line.startswith(b"#~"):
            comments = []
        elif line.startswith(b"#"):
            comments.append(number)
        elif keyword in (b"msgctxt", b"msgid") and (not entries or entries[-1].translation):
            entries.append(EntryLines(comments, number))
            comments = []
        elif entries and (keyword == b"msgstr" or (line and entries[-1].translation)):
            entries[-1].translation.append(number)
    return entries


def _line_end(line: bytes) -> bytes:
    return line[len(line.rstrip(b"\r\n")) :]


def msgstr_lines(forms: Sequence[str], *, is_plural: bool) -> list[str]:
    lines: list[str] = []
    for index, form in enumerate(forms):
        first, *rest = quoteforpo(form)
        lines += f"msgstr[{index}] {first}" if is_plural else f"msgstr {first}", *rest
    return lines


def put_translation(lines: list[bytes], entry: EntryLines, translation: Sequence[bytes]) -> None:
    """Like the edits below, it keeps the length of `lines`, and so every other entry's place."""
    text = _line_end(lines[entry.keyword]).join(translation) + _line_end(lines[entry.translation[-1]])
    for number in entry.translation:
        lines[number], text = text, b""


def _put_before(lines: list[bytes], number: int, comment: bytes) -> None:
    lines[number] = comment + _line_end(lines[number]) + lines[number]


def mark_fuzzy(lines: list[bytes], entry: EntryLines) -> None:
    """gettext reads only an entry's last line of flags, and writes it ahead of the previous msgid."""
    flags, previous = ([n for n in entry.comments if lines[n].lstrip().startswith(s)] for s in (b"#,", b"#|"))
    if flags:
        lines[flags[-1]] = lines[flags[-1]].replace(b"#,", b"#, fuzzy,", 1)
    else:
        _put_before(lines, [*previous, entry.keyword][0], b"#, fuzzy")


def note_memory(lines: list[bytes], entry: EntryLines) -> None:
    if not any(_MEMORY_NOTE in lines[number] for number in entry.comments):
        _put_before(lines, [*entry.comments, entry.keyword][0], _MEMORY_NOTE)
