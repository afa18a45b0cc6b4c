"""Settings of evaluation. Tuning, reranking and MBR fit the same metric."""

import re
from typing import Literal

from smtflow.settings.base import Settings

MetricName = Literal["bleu", "chrf"]
Tokenizer = Literal["13a", "intl", "zh", "char", "none"]

# Scripts with no spaces between words. sacrebleu's own choice for Japanese needs MeCab installed.
_TOKENIZER_OF_LANGUAGE: dict[str, Tokenizer] = {
    **dict.fromkeys(("zh", "zho", "cmn", "yue"), "zh"),
    **dict.fromkeys(("ja", "jpn", "th", "tha", "lo", "lao", "km", "khm", "my", "mya", "bo", "bod"), "char"),
}


class EvaluateSettings(Settings):
    tokenizer: Tokenizer | None = None
    """sacrebleu's tokeniser for BLEU. By default zh for Chinese, char for other languages written
    without spaces, and 13a for the rest."""

    lowercase: bool = False
    """Ignore case."""

    def tokenizer_for(self, language: str | None) -> Tokenizer:
        primary_tag = re.split("[-_]", language or "")[0].lower()
        return self.tokenizer or _TOKENIZER_OF_LANGUAGE.get(primary_tag, "13a")
