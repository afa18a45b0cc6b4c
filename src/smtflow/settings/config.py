"""One experiment's whole config."""

from typing import Annotated

from pydantic import Field

from smtflow.settings.align import AlignSettings, SymmetrizeSettings
from smtflow.settings.base import Settings
from smtflow.settings.corpus import CorpusSettings
from smtflow.settings.decide import DecideSettings
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.lm import ClassModelSettings, LanguageModelSettings
from smtflow.settings.mbr import MbrSettings
from smtflow.settings.phrases import PhraseSettings
from smtflow.settings.prepare import PrepareSettings
from smtflow.settings.rerank import RerankSettings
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
    """Seeds all that is random: held-out sets, `prepare.train_size` and tuning."""
    shards: int = Field(default=1, ge=1, le=1000)
    """Split each heavy step into this many jobs, for a cluster. No result depends on it."""
    sentalign: SentenceAlignOptions = SentenceAlignOptions()
    prepare: PrepareSettings = PrepareSettings()
    align: AlignSettings = AlignSettings()
    symmetrize: SymmetrizeSettings = SymmetrizeSettings()
    phrases: PhraseSettings = PhraseSettings()
    lm: LanguageModelSettings = LanguageModelSettings()
    class_lm: ClassModelSettings = ClassModelSettings()
    decode: DecodeSettings = DecodeSettings()
    tune: TuneSettings = TuneSettings()
    rerank: RerankSettings = RerankSettings()
    mbr: MbrSettings = MbrSettings()
    decide: DecideSettings = DecideSettings()
    evaluate: EvaluateSettings = EvaluateSettings()

    @property
    def tuning_seed(self) -> int:
        return self.seed if self.tune.seed is None else self.tune.seed
