"""One experiment's whole config."""

from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from smtflow.settings.align import AlignSettings, SymmetrizeSettings
from smtflow.settings.base import Settings
from smtflow.settings.combine import CombineOptions
from smtflow.settings.corpus import CorpusSettings
from smtflow.settings.decide import DecideSettings
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.features import FeatureSettings
from smtflow.settings.lm import (
    MONOLINGUAL,
    ClassModelSettings,
    ExtraModels,
    ExtraModelSettings,
    LanguageModelSettings,
    OperationModelSettings,
)
from smtflow.settings.mbr import MbrSettings
from smtflow.settings.neural import NeuralSettings
from smtflow.settings.phrases import PhraseSettings
from smtflow.settings.prepare import PrepareSettings
from smtflow.settings.regress import RegressOptions
from smtflow.settings.rerank import RerankSettings
from smtflow.settings.select import SelectOptions
from smtflow.settings.sentalign import SentenceAlignOptions
from smtflow.settings.tune import TuneSettings

Language = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9@_-]*$")]


class Config(Settings):
    source: Language
    """The code of the language to translate from, such as de or pt-BR."""
    target: Language
    """The code of the language to translate into."""
    corpus: CorpusSettings
    seed: int = Field(default=0, ge=0)
    """Seeds all that is random: held-out sets, `prepare.train_size`, the neural models and tuning."""
    shards: int = Field(default=1, ge=1, le=1000)
    """Split each heavy step into this many jobs, for a cluster. No result depends on it."""
    sentalign: SentenceAlignOptions = SentenceAlignOptions()
    prepare: PrepareSettings = PrepareSettings()
    select: SelectOptions | None = None
    """Train on [the pairs selected](selection.md) for the source side of dev and the test sets."""
    align: AlignSettings = AlignSettings()
    symmetrize: SymmetrizeSettings = SymmetrizeSettings()
    phrases: PhraseSettings = PhraseSettings()
    lm: LanguageModelSettings = LanguageModelSettings()
    class_lm: ClassModelSettings = ClassModelSettings()
    extra_lms: ExtraModels = Field(default_factory=dict)
    """[Further language models](language-model.md#several-models), each under a name."""
    osm: OperationModelSettings = OperationModelSettings()
    features: FeatureSettings = FeatureSettings()
    decode: DecodeSettings = DecodeSettings()
    tune: TuneSettings = TuneSettings()
    neural: NeuralSettings = NeuralSettings()
    rerank: RerankSettings = RerankSettings()
    mbr: MbrSettings = MbrSettings()
    decide: DecideSettings = DecideSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    regress: RegressOptions | None = None
    """Also translate by [regression](regression.md), and compare. `regress: {}` takes the defaults."""
    combine: CombineOptions | None = None
    """Also [combine](combination.md) the experiments' translations. `combine: {}` takes the defaults."""

    @field_validator("extra_lms")
    @classmethod
    def _check_texts(cls, models: ExtraModels, info: ValidationInfo) -> ExtraModels:
        if corpus := info.data.get("corpus"):
            is_read = any(MONOLINGUAL in model.text for model in models.values())
            if is_read and not corpus.monolingual:
                raise ValueError("a model reads `monolingual`, but there is none. Add `corpus.monolingual`")
            if corpus.monolingual and MONOLINGUAL in models and not is_read:
                raise ValueError("no model reads `corpus.monolingual`. Add `text: monolingual` to this one")
        return models

    @property
    def all_extra_lms(self) -> dict[str, ExtraModelSettings]:
        """`extra_lms`, and a model of the monolingual text unless one of them reads it."""
        if not self.corpus.monolingual or any(MONOLINGUAL in lm.text for lm in self.extra_lms.values()):
            return self.extra_lms
        return self.extra_lms | {MONOLINGUAL: ExtraModelSettings(text=(MONOLINGUAL,))}

    @property
    def tuning_seed(self) -> int:
        return self.seed if self.tune.seed is None else self.tune.seed
