"""Words as the aligner sees them. Folding case and cutting endings pools the counts of rare forms."""

import re
from collections.abc import Iterable, Iterator

from smtflow.settings.align import AlignSettings

_DIGIT = re.compile(r"\d")


def word_forms(words: Iterable[str], settings: AlignSettings) -> Iterator[str]:
    """One form for each word, never empty and never with a space."""
    for word in words:
        if settings.lowercase:
            # Turkish pairs I with ı and İ with i. With no language given, all four must be one letter.
            word = word.replace("İ", "i").replace("ı", "i").casefold()
        if 0 < settings.stem_length < len(word) and not _DIGIT.search(word):
            word = word[: settings.stem_length]
        yield word
