"""Regression translation on Multi30k de-en: L1 against L2, chosen on val and scored on test_2016_flickr."""

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import get_args

from measure import parser
from threadpoolctl import threadpool_limits

from smtflow.core.lines import read_lines
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.lm.model import NgramModel
from smtflow.regress.evaluation import RegressionScorer
from smtflow.regress.model import RegressionModel
from smtflow.regress.prediction import predict
from smtflow.regress.reference_set import prepare_set
from smtflow.regress.translator import RegressionTranslator, tune_translator
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.regress import Solver
from smtflow.text.preprocessor import Preprocessor


def show(name: str, row: dict[str, float]) -> None:
    print(name, json.dumps({key: round(value, 4) for key, value in row.items()}), flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("experiment", type=Path, help="results/main of a default de-en run on Multi30k")
    arguments = options.parse_args()
    threadpool_limits(1)
    folder, data = arguments.experiment, arguments.data / "multi30k"
    preprocessor = load_model(Preprocessor, folder / "prepare_corpus" / "preprocessor")
    dev = prepare_set(preprocessor, read_lines(data / "val.de"), [read_lines(data / "val.en")])
    sources, references = (read_lines(data / f"test_2016_flickr.{language}") for language in ("de", "en"))
    scorer = RegressionScorer(preprocessor, sources, [references], EvaluateSettings())
    model = RegressionModel.build(load_model(Bitext, folder / "prepare_corpus" / "train"), threads=1)
    untuned = RegressionTranslator(model, load_model(NgramModel, folder / "train_lm" / "model"))
    (evaluated,) = (folder / "evaluate").iterdir()
    for decision in ("first", "final"):
        lines = read_lines(evaluated / f"{decision}.txt")
        show(f"phrase-based {decision}", scorer.score_lines(lines, model.settings.order))
    for solver in get_args(Solver):
        start = time.process_time()
        translator, trials = tune_translator(
            replace(untuned, model=model.with_solver(solver)), dev, threads=1
        )
        print(solver, *trials, f"{time.process_time() - start:.0f} CPU s", sep="\n  ")
        print(translator.graph_weights, translator.table_weights, sep="\n")
        for use, row in scorer.score_uses(translator, threads=1)[0].items():
            show(f"{solver} {use}", row)
        start = time.process_time()
        predict(translator.model, preprocessor.prepare_source(sources), threads=1)
        print(
            f"{solver}: {len(sources) / (time.process_time() - start):.0f} sentences a CPU second", flush=True
        )


if __name__ == "__main__":
    main()
