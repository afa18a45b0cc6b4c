"""Each solver's translations of a test set, and the scores of its uses beside the phrase-based system's."""

from smtflow.core.lines import iter_raw_lines, write_lines
from smtflow.core.model_files import load_model
from smtflow.experiment.store import read_json, write_json
from smtflow.regress.evaluation import RegressionScorer
from smtflow.regress.translator import RegressionTranslator
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor
from smtflow.steps.sets import read_set


def run(context: Context) -> None:
    test, settings = read_set(context), EvaluateSettings(**context.settings["evaluate"])
    scorer = RegressionScorer(load_preprocessor(context), test.source, test.references, settings)
    trained, scores = context.parent("regression"), {}
    for solver in read_json(trained / "choices.json"):
        translator = load_model(RegressionTranslator, trained / solver)
        scores[solver], outputs = scorer.score_uses(translator, context.threads)
        for way, lines in outputs.items():
            write_lines(context.output / f"{solver}.{way}.txt", lines)
    order, phrase_based = translator.model.settings.order, context.parent("phrase_based")
    scores["phrase-based"] = {
        decision: scorer.score_lines(list(iter_raw_lines(phrase_based / f"{decision}.txt")), order)
        for decision in ("first", "final")
    }
    write_json(context.output / "scores.json", scores)
