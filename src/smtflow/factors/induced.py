"""Factors that follow from a word's spelling: its stem and suffix, and its lemma by simplemma."""

from collections.abc import Sequence

import regex

from smtflow.core.languages import base_language
from smtflow.core.lines import normalise
from smtflow.morph.lexicon import STEM, SUFFIX, MorphLexicon
from smtflow.morph.words import code_points, fold
from smtflow.text.marks import JOINER, SPACE

SUFFIX_MARK = "-"
"""Starts every suffix, and is all the suffix of a bare stem."""

_SHORTEST_STEM = 2
_is_word = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}'’-]*").fullmatch
_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs", "sh": "hbs", "fil": "tl"}


def bare_word(token: str) -> str:
    """The token without its joiners if it is a word of letters, and otherwise nothing."""
    bare = token.strip(JOINER)
    return bare if _is_word(bare) else ""


def stems_and_suffixes(
    lexicon: MorphLexicon, words: Sequence[str], threads: int | None
) -> tuple[list[str], list[str]]:
    """The suffix is all the closing morphs that are likelier as suffixes than as stems. Both are folded."""
    segmented = [found[0].morphs for found in lexicon.segment(list(map(fold, words)), 1, threads)]
    later = list({morph for morphs in segmented for morph in morphs[1:]})
    letters = code_points(later)
    odds = lexicon.probabilities[
        lexicon.morphs.find(letters.values, letters.offsets[:-1], letters.offsets[1:])
    ]
    is_suffix = dict(zip(later, (odds[:, SUFFIX] > odds[:, STEM]).tolist(), strict=True))
    stems, suffixes = [], []
    for morphs in segmented:
        cut = len(morphs)
        while len("".join(morphs[: cut - 1])) >= _SHORTEST_STEM and is_suffix[morphs[cut - 1]]:
            cut -= 1
        stems.append("".join(morphs[:cut]))
        suffixes.append(SUFFIX_MARK + "".join(morphs[cut:]))
    return stems, suffixes


def simplemma_language(language: str | None) -> str | None:
    """Its code for the language, if it has a dictionary for it."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = base_language(language or "")
    code = _SIMPLEMMA_CODES.get(code, code)
    return code if code in SUPPORTED_LANGUAGES else None


def lemmas(words: Sequence[str], language: str) -> list[str]:
    """Folded, since simplemma keeps a capital for some forms of a word and not for others."""
    from simplemma import lemmatize

    return [fold(normalise(lemmatize(word, language)).replace(" ", SPACE) or word) for word in words]
