"""The models that an experiment trains, and the decoder features that they make."""

from dataclasses import dataclass, field

from smtflow.core.nbest import Weights
from smtflow.decode.decoder import Decoder
from smtflow.decode.features.base import Feature
from smtflow.decode.features.distortion import Distortion
from smtflow.decode.features.language_model import LanguageModel
from smtflow.decode.features.phrase import PhrasePenalty, TranslationModel, UnknownWordPenalty, WordPenalty
from smtflow.decode.features.reordering import LexicalReordering
from smtflow.decode.protection import Protection
from smtflow.lm.class_model import ClassModel
from smtflow.lm.model import NgramModel
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import DecodeSettings


@dataclass(frozen=True, eq=False)
class Models:
    table: PhraseTable
    language_model: NgramModel
    class_model: ClassModel | None = None
    protection: Protection = field(default_factory=Protection)

    def features(self) -> list[Feature]:
        features: list[Feature] = [] if self.table.reordering is None else [LexicalReordering()]
        features += Distortion(), LanguageModel(self.language_model)
        if self.class_model is not None:
            features.append(LanguageModel(self.class_model, "ClassLM0", initial_weights=(0.27,)))
        translation = TranslationModel(self.table.scores.shape[1])
        return [*features, WordPenalty(), PhrasePenalty(), translation, UnknownWordPenalty()]

    def decoder(self, weights: Weights | None = None, settings: DecodeSettings = DecodeSettings()) -> Decoder:
        """Without weights, it has those that tuning starts from."""
        features = self.features()
        initial = {feature.name: list(feature.initial_weights) for feature in features}
        return Decoder(self.table, features, weights or initial, settings, self.protection)
