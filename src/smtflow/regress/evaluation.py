"""Each use of a translator, scored on a test set in the same way as any other system's output."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from smtflow.metrics.f1 import F1Scores, ngram_set, offer_statistics
from smtflow.metrics.references import References
from smtflow.metrics.score import score
from smtflow.regress.prediction import predict
from smtflow.regress.reference_set import prepare_set
from smtflow.regress.translator import RegressionTranslator
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.regress import Way
from smtflow.text.preprocessor import Preprocessor

Row = dict[str, float]


@dataclass(frozen=True)
class RegressionScorer:
    preprocessor: Preprocessor
    sources: Sequence[str]
    """Raw, like the references."""
    references: References
    evaluate: EvaluateSettings

    def score_lines(self, lines: Sequence[str], order: int) -> Row:
        """BLEU, chrF, and the F1 of each line's set of n-grams, which a prediction's can be held against."""
        own, *references = (
            self.preprocessor.prepare_target(text).lines() for text in (lines, *self.references)
        )
        f1 = F1Scores.of(offer_statistics((ngram_set(line, order) for line in own), references, order))
        scores = score(lines, self.references, self.evaluate)
        return f1._asdict() | {"bleu": scores.bleu, "chrf": scores.chrf}

    def score_uses(
        self, translator: RegressionTranslator, threads: int | None = None
    ) -> tuple[dict[str, Row], dict[str, list[str]]]:
        """The scores of the `prediction` and of each way of decoding, and each way's translations."""
        test = prepare_set(self.preprocessor, self.sources, self.references)
        predictions = predict(translator.model, test.sources, threads)
        f1 = predictions.f1(test.tokenised_references, translator.threshold)
        rows, outputs = {"prediction": f1._asdict() | {"nonzero_share": predictions.nonzero_share}}, {}
        for way in get_args(Way):
            best = translator.decode(predictions, way, threads).first()
            outputs[way] = self.preprocessor.restore(best, self.sources)
            rows[way] = self.score_lines(outputs[way], translator.model.settings.order)
        return rows, outputs
