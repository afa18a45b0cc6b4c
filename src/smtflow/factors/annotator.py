"""Giving factors to tokenised text: from the user's annotation where it has the sentence, else by the word.

A word takes its commonest value in training. One that was not seen is segmented or lemmatised as those were;
for a given factor or a class, it takes what most words with its longest known ending have.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.errors import InputError
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import common_prefix_length
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.factors.files import MISSING
from smtflow.factors.given import Given
from smtflow.factors.induced import SUFFIX_MARK, bare_word, lemmas, simplemma_language, stems_and_suffixes
from smtflow.factors.word_values import WordValues
from smtflow.lm.classes import induce_classes
from smtflow.morph.lexicon import MorphLexicon
from smtflow.morph.lexicon_training import train_lexicon
from smtflow.morph.words import MAX_LETTERS, count_words, fold
from smtflow.settings.factors import FACTORS, ONLY_GIVEN, WORD
from smtflow.settings.lm import ClassModelSettings
from smtflow.text.intact import invariants

_SPELT = ("lemma", "stem", "suffix")
_ENDING_LENGTHS = (5, 4, 3, 2, 1, 0)


def _is_its_own(token: str, name: str) -> bool:
    """Tags, features and relations stay as the user gave them, since rules ask for them."""
    return not bare_word(token) if name in _SPELT else name == "class" and bool(invariants(token))


def _ending(word: str, length: int) -> str:
    return SUFFIX_MARK + fold(word)[max(len(word) - length, 0) :]


def _change(word: str, lemma: str) -> str:
    """From `cities` and `city`, `3:y`."""
    shared = common_prefix_length(fold(word), fold(lemma))
    return f"{len(word) - shared}:{lemma[shared:]}" if shared else "0:"


def _changed(word: str, change: str) -> str:
    cut, _, added = change.partition(":")
    return word[: len(word) - int(cut)] + added if int(cut) < len(word) else word


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    known: WordValues
    endings: WordValues | None = None
    """The value for each ending; for a lemma, the change that makes it. None if spelling gives the value."""
    is_given: bool = False

    def by_ending(self, words: Sequence[str]) -> list[str]:
        assert self.endings is not None
        found = [self.endings.of([_ending(word, length) for word in words]) for length in _ENDING_LENGTHS]
        values = [next(filter(None, each), "") for each in zip(*found, strict=True)]
        if self.name == "lemma":
            return [_changed(word, change or "0:") for word, change in zip(words, values, strict=True)]
        return [value or MISSING for value in values]


def _learn_factor(name: str, known: WordValues, is_given: bool) -> Factor:
    pairs = zip(known.words.words, known.of(known.words.words), strict=True)
    examples = [(bare_word(word) or word, value) for word, value in pairs if not _is_its_own(word, name)]
    if name == "lemma":
        examples = [(word, _change(word, lemma)) for word, lemma in examples]
    endings = WordValues.from_pairs(
        [_ending(word, length) for word, _ in examples for length in _ENDING_LENGTHS],
        [value for _, value in examples for _ in _ENDING_LENGTHS],
    )
    return Factor(name, known, endings, is_given)


def _has_value(name: str, factor: Text, is_found: np.ndarray) -> np.ndarray:
    """Many words rightly have no features."""
    return is_found if name == "features" else factor.sentences.values != factor.vocab.encode([MISSING])[0][0]


@dataclass(frozen=True, eq=False)
class Annotator:
    factors: tuple[Factor, ...]
    lexicon: MorphLexicon | None = None
    lemma_language: str | None = None
    """As simplemma names it. Without one, a lemma that is not given is the stem."""

    def _spelt(self, names: Iterable[str], words: list[str], threads: int | None) -> dict[str, list[str]]:
        values = {}
        if self.lemma_language and "lemma" in names:
            values["lemma"] = lemmas(words, self.lemma_language) if words else []
        if self.lexicon is None:
            stems, suffixes = list(map(fold, words)), [SUFFIX_MARK] * len(words)
        else:
            stems, suffixes = stems_and_suffixes(self.lexicon, words, threads)
        return {"lemma": stems, "stem": stems, "suffix": suffixes} | values

    def _values(self, tokens: list[str], threads: int | None) -> dict[str, list[str]]:
        """For each factor, the value of each of these distinct tokens."""
        values = {
            factor.name: [
                token if _is_its_own(token, factor.name) else value
                for token, value in zip(tokens, factor.known.of(tokens), strict=True)
            ]
            for factor in self.factors
        }
        spelt: dict[str, list[str]] = {}
        for factor in self.factors:
            own = values[factor.name]
            unseen = [place for place, value in enumerate(own) if not value]
            words = [bare_word(tokens[place]) or tokens[place] for place in unseen]
            # Those that come from spelling all know the same words.
            if factor.endings is None and not spelt:
                spelt = self._spelt(
                    [each.name for each in self.factors if each.endings is None], words, threads
                )
            guesses = spelt[factor.name] if factor.endings is None else factor.by_ending(words)
            for place, guess in zip(unseen, guesses, strict=True):
                own[place] = guess
        return values

    def annotate(self, words: Text, given: Given | None = None, threads: int | None = None) -> Annotated:
        """The result has heads if `given` has any: `NO_HEAD` throughout a sentence that it lacks."""
        used, factors = words.compact(), {}
        tokens, offsets = used.sentences.values, used.sentences.offsets
        for name, values in self._values(used.vocab.words, threads).items():
            vocab, ids = Vocab.build(values)
            factors[name] = Text(vocab, Ragged(ids.values[tokens], offsets))
        if given is None:
            return Annotated(words, factors)
        found, is_found = given.lookup(words, [factor.name for factor in self.factors if factor.is_given])
        for name, theirs in found.factors.items():
            is_own = np.array([_is_its_own(word, name) for word in used.vocab.words], np.bool_)[tokens]
            vocab, (_, new_ids) = Vocab.merge([factors[name].vocab, theirs.vocab])
            is_taken = _has_value(name, theirs, is_found) & ~is_own
            merged = np.where(is_taken, new_ids[theirs.sentences.values], factors[name].sentences.values)
            factors[name] = Text(vocab, Ragged(merged, offsets)).compact()
        return Annotated(words, factors, found.heads)


def _given_factors(words: Text, names: Sequence[str], given: Given | None) -> dict[str, Factor]:
    factors = {}
    if given is not None and not given.text.factors.keys().isdisjoint(names):
        found, is_found = given.lookup(words, names)
        for name, factor in found.factors.items():
            if (counted := _has_value(name, factor, is_found)).any():
                factors[name] = _learn_factor(name, WordValues.commonest(words, factor, counted), True)
    for name in (name for name in names if name in ONLY_GIVEN and name not in factors):
        raise InputError(
            f"no annotated file gives the factor `{name}` for any sentence of the text to learn from. "
            "Name a file that holds those sentences with it, or use stem, suffix, class or lemma."
        )
    return factors


def _class_factor(words: Text) -> Factor:
    classes = induce_classes(words, ClassModelSettings().count).tolist() if len(words.vocab) else []
    # With a letter, since a number is its own class.
    known = WordValues.from_pairs(words.vocab.words, [f"c{number}" for number in classes])
    return _learn_factor("class", known, is_given=False)


def train_annotator(
    words: Text,
    names: Iterable[str],
    language: str | None,
    given: Given | None = None,
    threads: int | None = None,
) -> Annotator:
    """Learn the factors `names`, and no others, from tokenised text."""
    names, words = [name for name in dict.fromkeys(names) if name != WORD], words.compact()
    for name in (name for name in names if name not in FACTORS):
        raise InputError(f"{name!r} is not a factor. Choose from {', '.join(FACTORS)}.")
    factors = _given_factors(words, names, given)
    if "class" in names:
        factors["class"] = _class_factor(words)
    spelt = [name for name in names if name not in factors]
    code, lexicon = simplemma_language(language) if "lemma" in spelt else None, None
    if spelt and (spelt != ["lemma"] or code is None):
        counts = count_words(words.map_words(bare_word))
        lexicon = train_lexicon(counts) if any(len(word) <= MAX_LETTERS for word in counts) else None
    untrained = Annotator(tuple(Factor(name, WordValues.from_pairs([], [])) for name in spelt), lexicon, code)
    for name, factor in untrained.annotate(words, threads=threads).factors.items():
        factors[name] = Factor(name, WordValues.commonest(words, factor))
    return replace(untrained, factors=tuple(factors[name] for name in names))
