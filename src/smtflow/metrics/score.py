"""Reported scores: corpus BLEU and chrF of detokenised text, by sacrebleu (Post 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from sacrebleu.metrics import BLEU, CHRF

from smtflow.core.errors import InputError
from smtflow.metrics.references import References, check_references
from smtflow.settings.evaluate import EvaluateSettings


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    length_ratio: float
    """Hypothesis tokens for each reference token."""
    bleu_signature: str
    chrf_signature: str


class Scorer:
    """Scores any number of translations of one text, preparing its references once."""

    def __init__(
        self,
        references: References,
        settings: EvaluateSettings = EvaluateSettings(),
        language: str | None = None,
    ) -> None:
        check_references(references, len(references[0]) if len(references) else 0)
        self._references = references
        tokenizer = settings.tokenizer_for(language)
        self._bleu = BLEU(lowercase=settings.lowercase, tokenize=tokenizer, references=references)
        self._chrf = CHRF(lowercase=settings.lowercase, references=references)
        # Translations of one text share many lines, and chrF is the slow metric.
        self._chrf_row = cache(self._measure_chrf)

    def _measure_chrf(self, sentence: int, hypothesis: str) -> list[int]:
        text = self._chrf._preprocess_segment(hypothesis)
        return self._chrf._compute_segment_statistics(text, self._chrf._ref_cache[sentence])

    def measure(self, hypotheses: Sequence[str]) -> tuple[Scores, dict[str, list[list[int]]]]:
        """The scores, and under `bleu` and `chrf` each sentence's statistics, which `sums.py` describes."""
        if isinstance(hypotheses, str) or not all(isinstance(line, str) for line in hypotheses):
            raise InputError("hypotheses must be a list of strings. Give one for each sentence.")
        check_references(self._references, len(hypotheses))
        # The two halves of `corpus_score`, as sacrebleu's own significance tests call them.
        metrics = {"bleu": self._bleu, "chrf": self._chrf}
        statistics = {
            "bleu": self._bleu._extract_corpus_statistics(hypotheses, None),
            "chrf": [list(self._chrf_row(*numbered)) for numbered in enumerate(hypotheses)],
        }
        bleu, chrf = (metric._aggregate_and_compute(statistics[name]) for name, metric in metrics.items())
        signatures = (str(metric.get_signature()) for metric in metrics.values())
        return Scores(bleu.score, chrf.score, bleu.ratio, *signatures), statistics

    def __call__(self, hypotheses: Sequence[str]) -> Scores:
        return self.measure(hypotheses)[0]


def score(
    hypotheses: Sequence[str],
    references: References,
    settings: EvaluateSettings = EvaluateSettings(),
    language: str | None = None,
) -> Scores:
    """`language` is that of the translations; it chooses BLEU's tokeniser."""
    return Scorer(references, settings, language)(hypotheses)
