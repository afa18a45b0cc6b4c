"""The marks that make tokenising reversible, and the scripts that are written without spaces.

Neighbouring tokens have a space between them in the text, unless a joiner stands on either one's
edge or either edge is an unspaced character. Where such a character does have a space beside it, the
space is a token. The three marks, where the text itself holds them, become `ESCAPE` and a digit.
"""

JOINER = "￭"
SPACE = "▁"
ESCAPE = "￮"
RESERVED = JOINER + SPACE + ESCAPE

UNSPACED_BLOCKS = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x2E80, 0x312F),  # Han radicals, CJK punctuation, kana, Bopomofo
    (0x3190, 0x9FFF),  # Han
    (0xF900, 0xFAFF),  # compatibility ideographs
    (0xFE30, 0xFE4F),  # vertical punctuation
    (0xFF01, 0xFF9F),  # full-width forms, half-width kana
    (0x20000, 0x3FFFF),  # rare ideographs
    (0xE0100, 0xE01EF),  # their variation selectors
)
UNSPACED = "[" + "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED_BLOCKS) + "]"
"""Those blocks as a regular expression's character class."""
