"""Raw lines to tokens, and back. `detokenize(tokenize(lines).lines())` gives the normalised lines.

The rules run once for each distinct space-separated word; all else is done on arrays.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.lines import normalise
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.text.marks import ESCAPE, JOINER, RESERVED, SPACE, UNSPACED_BLOCKS
from smtflow.text.splitting import hold_spaces, split_word

_JOINER, _SPACE, _ESCAPE, _BLANK, _NEWLINE, _ZERO = map(ord, (JOINER, SPACE, ESCAPE, " ", "\n", "0"))
_RESERVED = tuple(map(ord, RESERVED))
# Small enough that a block's code points stay in the processor's cache.
_BLOCK_LINES = 500

_IS_UNSPACED = np.zeros(0x110000, np.bool_)
for _first, _last in UNSPACED_BLOCKS:
    _IS_UNSPACED[_first : _last + 1] = True


def _without_spare_spaces(text: Text) -> Text:
    """Each word asked for its own `SPACE` tokens: keep one between two words, and none at a line's ends."""
    space = text.vocab.encode([SPACE]).values[0]
    if space == ABSENT:
        return text
    ids, offsets = text.sentences.values, text.sentences.offsets
    is_space = ids == space
    starts_line = np.zeros(len(ids) + 1, np.bool_)
    starts_line[offsets] = True
    keep = ~(is_space & (starts_line[:-1] | starts_line[1:] | np.roll(is_space, 1)))
    return Text(text.vocab, Ragged(ids[keep], offsets_of(keep)[offsets]))


def tokenize(lines: Iterable[str]) -> Text:
    words = Text.from_lines(map(hold_spaces, map(normalise, lines)))
    return _without_spare_spaces(words.map_words(split_word))


@kernel
def _close_gaps(tokens: np.ndarray, is_unspaced: np.ndarray, set_off_scripts: bool, text: np.ndarray) -> int:
    """Code points of token lines, each ended by a line feed, to those of the text. Returns their number."""
    size = position = 0
    previous = _NEWLINE
    gap = joined = forced = False
    while position < len(tokens):
        code = tokens[position]
        position += 1
        if code == _BLANK:
            gap = True
        elif code == _JOINER:
            joined = True
        elif code == _SPACE:
            forced = True
        else:
            if code == _ESCAPE and _ZERO <= tokens[position] < _ZERO + len(_RESERVED):
                code = _RESERVED[tokens[position] - _ZERO]
                position += 1
            if (gap or forced) and previous != _NEWLINE and code != _NEWLINE:
                unspaced_edges = int(is_unspaced[previous]) + int(is_unspaced[code])
                if forced or (not joined and unspaced_edges <= set_off_scripts):
                    text[size] = _BLANK
                    size += 1
            text[size] = previous = code
            size += 1
            gap = joined = forced = False
    return size


def detokenize(lines: Sequence[str], *, set_off_scripts: bool = False) -> list[str]:
    """Token lines as text. Any tokens in any order are fine: a joiner with nothing to join vanishes.

    `set_off_scripts` is for a language that is written with spaces: it keeps them around a run of
    unspaced characters, such as a Japanese word that the decoder copied.
    """
    restored: list[str] = []
    for start in range(0, len(lines), _BLOCK_LINES):
        block = "\n".join([*lines[start : start + _BLOCK_LINES], ""])
        tokens = np.frombuffer(block.encode("utf-32-le"), np.int32)
        text = np.empty_like(tokens)
        size = _close_gaps(tokens, _IS_UNSPACED, set_off_scripts, text)
        restored += str(text[: size - 1].data, "utf-32-le").split("\n")
    if len(restored) != len(lines):
        raise ValueError("a line holds a line break; pass one sentence for each line")
    return restored


def is_spaced(text: Text) -> bool:
    """Whether the text is in a script that has spaces between words, by most of its tokens."""
    unspaced = _IS_UNSPACED[np.array([ord(word[0]) for word in text.vocab.words], np.int64)]
    return bool(2 * np.count_nonzero(unspaced[text.sentences.values]) <= len(text.sentences.values))
