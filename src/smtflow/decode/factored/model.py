"""The factored part of a system: what is trained beside the word table, and the features that it makes."""

from dataclasses import dataclass

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.nbest import Weights
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.decode.factored.paths import WORDS, Paths
from smtflow.decode.factored.smoothing import Smoothing
from smtflow.decode.factored.tables import GenerationTable, TranslationTable, joint
from smtflow.decode.features.base import Feature
from smtflow.decode.features.language_model import LanguageModel
from smtflow.factors.lookup import factor_of
from smtflow.factors.word_values import WordValues
from smtflow.lm.class_model import ClassModel
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.factors import WORD, FactorMap, FactorModelSettings
from smtflow.settings.lm import LanguageModelSettings

# A model over these factors does part of the word model's work.
_LEXICAL = (WORD, "lemma", "stem")
_LEXICAL_WEIGHT, _OTHER_WEIGHT = 0.2, 0.05
_TAKEN_FROM_WORD_MODEL = 0.6


def _weight(factor: str) -> float:
    return _LEXICAL_WEIGHT if factor in _LEXICAL else _OTHER_WEIGHT


def _translated(settings: FactorModelSettings) -> list[FactorMap]:
    return list(dict.fromkeys(settings.translations + settings.smoothers + [WORDS] * bool(settings.paths)))


@dataclass(frozen=True, eq=False)
class Readings:
    """How a smoothing table reads the words of each side."""

    source: WordValues
    target: WordValues


@dataclass(frozen=True, eq=False)
class FactoredModel:
    """The tuples are in the order of the settings."""

    settings: FactorModelSettings
    target_vocab: Vocab
    translations: tuple[TranslationTable, ...]
    generations: tuple[GenerationTable, ...]
    readings: tuple[Readings, ...]
    language_models: tuple[ClassModel, ...]

    def features(self) -> list[Feature]:
        settings = self.settings
        tables = dict(zip(_translated(settings), self.translations, strict=True))
        features: list[Feature] = [
            LanguageModel(model, f"FactorLM-{name}", (_weight(name),))
            for name, model in zip(settings.language_models, self.language_models, strict=True)
        ]
        for number, (factors, own) in enumerate(zip(settings.smoothers, self.readings, strict=True)):
            features.append(Smoothing(f"FactorSmoothing{number}", tables[factors], own.source, own.target))
        if settings.paths:
            generations = dict(zip(settings.generations, self.generations, strict=True))
            followed = {factors: tables[factors] for factors in (WORDS, *settings.translations)}
            features.append(Paths(settings, followed, generations, self.target_vocab))
        return features

    def rebalanced(self, initial: Weights) -> Weights:
        """A plain system's initial weights, with room for the language models, which shorten the output."""
        added = sum(map(_weight, self.settings.language_models))
        (words,), (penalty,) = initial["LM0"], initial["WordPenalty0"]
        words = max(words - _TAKEN_FROM_WORD_MODEL * added, words / 2)
        return initial | {"LM0": [words], "WordPenalty0": [penalty - added]}


def _language_model(words: Text, factor: Text, order: int, threads: int | None) -> ClassModel:
    """It learns from the text as it will read it: each word as its commonest value."""
    values = WordValues.commonest(words, factor)
    text = Text(values.values, values.ids_in(words))
    ngrams = train_lm(text, LanguageModelSettings(order=order), threads, warn=False)
    ids = np.append(ngrams.word_ids(values.values), np.int32(ngrams.unknown_word))
    return ClassModel(values.words, ids[values.ids], ngrams)


def train_factored(
    source: Annotated,
    target: Annotated,
    links: Links,
    settings: FactorModelSettings = FactorModelSettings(),
    threads: int | None = None,
) -> FactoredModel:
    """The two sides carry the factors that `settings.needed` names. They and `links` are the word table's."""

    def readings(factors: FactorMap) -> Readings:
        sides = zip((source, target), factors, strict=True)
        return Readings(*(WordValues.commonest(side.words, joint(side, names)) for side, names in sides))

    return FactoredModel(
        # Not the names of the user's files, which a stored model has no use for.
        FactorModelSettings(**{key: getattr(settings, key) for key in FactorModelSettings.model_fields}),
        target.words.vocab,
        tuple(
            TranslationTable.train((source, target), links, factors, settings.max_length, threads)
            for factors in _translated(settings)
        ),
        tuple(GenerationTable.train(target, factors) for factors in settings.generations),
        tuple(map(readings, settings.smoothers)),
        tuple(
            _language_model(target.words, factor_of(target, name), order, threads)
            for name, order in settings.language_models.items()
        ),
    )
