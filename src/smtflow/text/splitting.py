"""How one space-separated word is cut into tokens. No rule depends on a language setting.

Each cut is recorded by a joiner on the less word-like side, so words keep their plain form:
`("l'homme").` gives `(￭ "￭ l'￭ homme ￭" ￭) ￭.`. The idea of joiner marks is OpenNMT's.
"""

import re

import regex

from smtflow.text.marks import ESCAPE, JOINER, RESERVED, SPACE, UNSPACED

# Normalised text has no tabs, so one can stand for a space that must not end a token.
_HELD_SPACE = "\t"

_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_ATTRIBUTE = r"""\s[\w:.-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++)"""
TAG = rf"</?[A-Za-z0-9][\w:.-]*+(?:{_ATTRIBUTE})*+\s?/?>|&(?:{_NAME}|#[0-9]++|#[xX][0-9a-fA-F]++);"
_TEMPLATE = r"\{\{[^{}]{1,80}\}\}|\{%[^{}]{1,80}%\}"
_PRINTF = r"(?<![0-9])%(?:[0-9]+\$|\(\w+\))?[-+#]?[0-9]*+(?:\.[0-9]+)?(?:ll?|z)?[sdiufxXgecr@]"
_PLACEHOLDER = rf"{_TEMPLATE}|[$%]?\{{[^\s{{}}]{{0,80}}\}}|\${_NAME}|{_PRINTF}|%%|%[1-9](?![0-9]|[.,][0-9])"
_URL_PART = rf"""[^\s<>"“”«»(){UNSPACED}]"""
_URL = rf"(?:(?:https?|ftp|file)://|www\.)(?:{_URL_PART}|\({_URL_PART}*+\))+(?<![.,;:!?'’\]])"
_EMAIL = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)+"

LITERAL = rf"{_URL}|{_EMAIL}|{_PLACEHOLDER}"

_LETTER = rf"[\p{{L}}--{UNSPACED}]"
_IN_WORD = rf"[[\p{{L}}\p{{M}}\p{{N}}_\u200c\u200d\u00ad]--{UNSPACED}]"
# A number keeps its sign, and a date or a range its inner marks, so that no part can be lost or moved.
_WORD = (
    rf"(?:{_LETTER}\.){{2,8}}+(?!{_IN_WORD})"
    rf"|(?:(?<![^(\[])[-−+](?=\d))?{_IN_WORD}++(?:(?<=\d)[-–/.,:٫٬](?=\d){_IN_WORD}++)*+"
)
# An apostrophe goes with the clitic: before the word where a vowel was elided, and otherwise after it.
_ELIDED = r"(?i:(?:[cdjlmnst]|[a-z]{0,6}qu)['’](?!s\b)|(?:un|[a-z]{1,3}ll)['’](?=[aeiouàèéìòù]))"
_SUFFIX = rf"(?<={_IN_WORD})['’]{_LETTER}{_IN_WORD}*+"
_RUN = r"(?P<mark>[-.|*=#~!?])(?P=mark)++"
# A flag, or any character with its modifiers. `\X` would take quadratic time on a run of flags.
_SYMBOL = r"\p{Regional_Indicator}{2}|.(?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{So})*+"

_PIECE = regex.compile(
    rf"(?P<unspaced>{UNSPACED}++)|(?P<literal>{LITERAL})|(?P<elided>{_ELIDED})"
    rf"|(?P<word>{_WORD})|(?P<other>{TAG}|{_SUFFIX}|{_RUN}|{_SYMBOL})",
    regex.V1,
)
# At a cut, the piece of higher rank takes the joiner.
_PLAIN, _LITERAL, _PUNCTUATION = range(3)
_RANKS = {
    "unspaced": _PLAIN,
    "word": _PLAIN,
    "literal": _LITERAL,
    "elided": _PUNCTUATION,
    "other": _PUNCTUATION,
}

SPANS_SPACES = re.compile(f"{TAG}|{_TEMPLATE}")
_CLUSTER = regex.compile(r"\d+(?:[．，]\d+)*|[Ａ-Ｚａ-ｚ]+|[เ-ไເ-ໄ]?.(?:[\u17d2\u1039].|[\p{M}ำຳﾞﾟ])*")
# Runs of these need no search for clusters: kana and Han, and the punctuation that goes with them.
_find_cluster_part = re.compile("[^、-〠ぁ-ゖァ-ヿ一-鿿！-／：-＠]").search
_find_unspaced = re.compile(UNSPACED).search
_find_reserved = re.compile(f"[{RESERVED}{_HELD_SPACE}]").search
_ESCAPES = str.maketrans({_HELD_SPACE: SPACE} | {mark: f"{ESCAPE}{n}" for n, mark in enumerate(RESERVED)})


def hold_spaces(line: str) -> str:
    """Make one word of each tag or template in a normalised line, though it has spaces inside."""
    if "<" in line or "{" in line:
        return SPANS_SPACES.sub(lambda match: match[0].replace(" ", _HELD_SPACE), line)
    return line


def _gap(left: str, right: str, left_rank: int, right_rank: int, opening: bool) -> str:
    """What goes between two pieces that touch. `opening` says that the word proper is still to come."""
    if max(left_rank, right_rank) < _PUNCTUATION and _find_unspaced(left[-1] + right[0]):
        return " "
    if left_rank > right_rank or (left_rank == right_rank and opening):
        return f"{JOINER} "
    return f" {JOINER}"


def split_word(word: str) -> str:
    """The word's tokens, with spaces between them. An unspaced edge gets a `SPACE` token beside it."""
    unspaced = not word.isascii() and _find_unspaced(word)
    if not unspaced and word.isalpha():
        return word
    if not unspaced and word[-1] in ".,;:!?" and word[:-1].isalpha():
        return f"{word[:-1]} {JOINER}{word[-1]}"
    pieces, ranks = [], []
    for match in _PIECE.finditer(word):
        piece, kind = match[0], match.lastgroup or ""
        if kind == "unspaced":
            piece = " ".join(_CLUSTER.findall(piece) if _find_cluster_part(piece) else piece)
        pieces.append(piece)
        ranks.append(_RANKS[kind])
    if _find_reserved(word):
        pieces = [piece.translate(_ESCAPES) for piece in pieces]
    core = ranks.index(min(ranks))
    parts = [pieces[0]]
    for cut in range(1, len(pieces)):
        parts += _gap(pieces[cut - 1], pieces[cut], ranks[cut - 1], ranks[cut], cut <= core), pieces[cut]
    if unspaced and _find_unspaced(word[0]):
        parts.insert(0, f"{SPACE} ")
    if unspaced and _find_unspaced(word[-1]):
        parts.append(f" {SPACE}")
    return "".join(parts)
