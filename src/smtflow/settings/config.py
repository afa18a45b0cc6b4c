"""One experiment's whole config."""

from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from smtflow.settings.align import AlignSettings, SymmetrizeSettings
from smtflow.settings.base import Settings
from smtflow.settings.cascade import CascadeSettings
from smtflow.settings.combine import CombineOptions
from smtflow.settings.corpus import CorpusSettings
from smtflow.settings.decide import DecideSettings
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.factors import FactorSettings
from smtflow.settings.features import FeatureSettings
from smtflow.settings.guess import GuessSettings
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
from smtflow.settings.order import OrderSettings
from smtflow.settings.phrases import PhraseSettings
from smtflow.settings.prepare import PrepareSettings
from smtflow.settings.regress import RegressOptions
from smtflow.settings.rerank import RerankSettings
from smtflow.settings.segment import SegmentSettings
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
    segment: SegmentSettings = SegmentSettings()
    select: SelectOptions | None = None
    """Train on [the pairs selected](selection.md) for the source side of dev and the test sets."""
    factors: FactorSettings | None = None
    """Also translate by [factors](factors.md) such as lemmas. `factors: {}` takes the defaults."""
    align: AlignSettings = AlignSettings()
    symmetrize: SymmetrizeSettings = SymmetrizeSettings()
    reorder: OrderSettings = OrderSettings()
    guess: GuessSettings = GuessSettings()
    phrases: PhraseSettings = PhraseSettings()
    lm: LanguageModelSettings = LanguageModelSettings()
    class_lm: ClassModelSettings = ClassModelSettings()
    extra_lms: ExtraModels = Field(default_factory=dict)
    """[Further language models](language-model.md#several-models), each under a name."""
    osm: OperationModelSettings = OperationModelSettings()
    features: FeatureSettings = FeatureSettings()
    cascade: CascadeSettings = CascadeSettings()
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

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        for side in ("source", "target"):
            is_cut = getattr(self.segmenting, side) != "none"
            if is_cut and self.factors and getattr(self.factors.annotations, side):
                raise ValueError(f"annotations are of whole words. Leave out `segment.{side}`")
        if self.cascade.segmentations > 1 and self.segmenting.source == "none":
            raise ValueError("`cascade.segmentations` needs a segmented source. Set `segment.source: morphs`")
        if (self.cascade.orders or 1) > 1 and (self.reorder.rules or self.reorder.method == "none"):
            raise ValueError("`cascade.orders` needs the learnt reordering. Set `reorder: {method: learnt}`")
        return self

    @property
    def segmenting(self) -> SegmentSettings:
        """Factors and rules speak of whole words, so with them `auto` cuts none."""
        is_whole = self.segment.source == "auto" and (self.factors or self.reorder.rules)
        return self.segment.model_copy(update={"source": "none"}) if is_whole else self.segment

    @property
    def all_extra_lms(self) -> dict[str, ExtraModelSettings]:
        """`extra_lms`, and a model of the monolingual text unless one of them reads it."""
        if not self.corpus.monolingual or any(MONOLINGUAL in lm.text for lm in self.extra_lms.values()):
            return self.extra_lms
        return self.extra_lms | {MONOLINGUAL: ExtraModelSettings(text=(MONOLINGUAL,))}

    @property
    def tuning_seed(self) -> int:
        return self.seed if self.tune.seed is None else self.tune.seed
