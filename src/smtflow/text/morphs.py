"""Words from the morphs that a decoder gives."""

from collections.abc import Sequence

from smtflow.morph.running_text import MARK, is_cuttable, is_later_morph


def as_words(tokens: Sequence[str]) -> tuple[list[str], list[int]]:
    """The words, and which of them each token went into. Only a word takes an ending: after a number, a
    placeholder or a sign, which must stay as it is, the ending is dropped."""
    words: list[str] = []
    places = []
    takes_endings = False
    for token in tokens:
        if not is_later_morph(token):
            words.append(token)
            takes_endings = bool(is_cuttable(token))
        elif not words:
            words.append(token[1:])
            takes_endings = True
        elif takes_endings:
            words[-1] += token[1:]
        places.append(len(words) - 1)
    return words, places


def rejoined(line: str) -> str:
    return " ".join(as_words(line.split(" "))[0]) if MARK in line else line
