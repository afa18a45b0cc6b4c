"""Translations that the user already has, in a saved word aligner or a word list."""

from pathlib import Path

from smtflow.align.aligner import Aligner
from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.core.model_files import load_model
from smtflow.sentalign.word_pairs import WordPairs

_LONGEST_ENTRY = 200


def read_word_list(path: str | Path) -> list[tuple[str, str]]:
    """Lines of `source<TAB>target`, or of just two words. Blank lines and further columns are passed over."""
    pairs = []
    for number, line in enumerate(iter_raw_lines(path), 1):
        if not normalise(line):
            continue
        if "\r" in line.strip():
            raise InputError("lines end in a lone carriage return. Save it with LF or CRLF.", path, number)
        fields = line.split("\t")[:2] if "\t" in line.strip() else line.split()
        pair = [normalise(field).strip('"') for field in fields]
        if len(pair) != 2 or not all(pair):
            raise InputError("this is not a word and its translation. Write source<TAB>target.", path, number)
        if max(map(len, pair)) > _LONGEST_ENTRY:
            raise InputError(
                f"an entry is over {_LONGEST_ENTRY} characters. List words or short phrases.", path, number
            )
        pairs.append((pair[0], pair[1]))
    if not pairs:
        raise InputError("the word list is empty. Write source<TAB>target on each line.", path)
    return pairs


def load_known_words(
    aligner: str | Path | None = None, word_list: str | Path | None = None
) -> WordPairs | None:
    if aligner:
        return WordPairs.from_aligner(load_model(Aligner, aligner))
    return WordPairs.from_words(read_word_list(word_list)) if word_list else None
