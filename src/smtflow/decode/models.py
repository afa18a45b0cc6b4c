"""The models that an experiment trains, and the decoder features that they make."""

from dataclasses import dataclass, field

from smtflow.core.errors import InputError
from smtflow.core.nbest import Weights
from smtflow.core.plugins import Plugin
from smtflow.decode.decoder import Decoder
from smtflow.decode.factored.model import FactoredModel
from smtflow.decode.features.base import Feature
from smtflow.decode.features.distortion import Distortion
from smtflow.decode.features.guesses import Guesses
from smtflow.decode.features.hierarchical import HierarchicalReordering
from smtflow.decode.features.language_model import LanguageModel
from smtflow.decode.features.operation_sequence import OperationSequence
from smtflow.decode.features.phrase import (
    PhrasePenalty,
    RarePhrases,
    TranslationModel,
    UnknownWordPenalty,
    WordPenalty,
)
from smtflow.decode.features.plugin import plugin_feature
from smtflow.decode.features.reordering import LexicalReordering
from smtflow.decode.protection import Protection
from smtflow.guess.guesser import Guesser
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.phrases.operations import OperationModel
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import DecodeSettings

# An operation model does part of the work of several features, and shortens the output.
_BESIDE_OPERATIONS = {
    "LexicalReordering0": [0.3, 0.25, 0.45, 0.65, 0.2, 0.55],
    "Distortion0": [0.13],
    "ClassLM0": [0.38],
    "WordPenalty0": [-1.38],
    "PhrasePenalty0": [0.4],
    "TranslationModel0": [0.35, 0.22, 0.55, 0.1],
}


@dataclass(frozen=True, eq=False)
class ExtraModel:
    """A further language model: over words, or else over classes."""

    name: str
    words: NgramModel | None = None
    classes: ClassModel | None = None

    def feature(self) -> LanguageModel:
        model = self.words or self.classes
        assert model is not None
        return LanguageModel(model, f"LM-{self.name}", initial_weights=(0.15,))


@dataclass(frozen=True, eq=False)
class Models:
    table: PhraseTable
    language_model: NgramModel
    class_model: ClassModel | None = None
    protection: Protection = field(default_factory=Protection)
    extra_lms: tuple[ExtraModel, ...] = ()
    operation_model: OperationModel | None = None
    rare_phrases: tuple[int, ...] = ()
    plugins: tuple[Plugin, ...] = ()
    guesser: Guesser | None = None
    factored: FactoredModel | None = None

    def built_in_features(self) -> list[Feature]:
        features: list[Feature] = [] if self.table.reordering is None else [LexicalReordering()]
        if self.table.hierarchical is not None:
            features.append(HierarchicalReordering())
        features += Distortion(), LanguageModel(self.language_model)
        if self.class_model is not None:
            features.append(LanguageModel(self.class_model, "ClassLM0", initial_weights=(0.27,)))
        features += (model.feature() for model in self.extra_lms)
        if self.operation_model is not None:
            features.append(OperationSequence(self.operation_model))
        features += WordPenalty(), PhrasePenalty(), TranslationModel(self.table.scores.shape[1])
        if self.rare_phrases:
            features.append(RarePhrases(self.rare_phrases))
        return [*features, UnknownWordPenalty()]

    def features(self) -> list[Feature]:
        features = self.built_in_features()
        if self.factored is not None:
            features += self.factored.features()
        if self.guesser is not None:
            features += (Guesses(self.guesser, method) for method in self.guesser.methods)
        features += map(plugin_feature, self.plugins)
        names = [feature.name for feature in features]
        for name in (name for name in names if names.count(name) > 1):
            raise InputError(f"two features are called {name}. Rename or remove one.")
        return features

    def decoder(self, weights: Weights | None = None, settings: DecodeSettings = DecodeSettings()) -> Decoder:
        """Without weights, it has those that tuning starts from."""
        features = self.features()
        initial = {feature.name: list(feature.initial_weights) for feature in features}
        if self.operation_model is not None:
            initial = {name: list(_BESIDE_OPERATIONS.get(name, own)) for name, own in initial.items()}
        initial = self.factored.rebalanced(initial) if self.factored else initial
        return Decoder(self.table, features, weights or initial, settings, self.protection)
