"""`scores.tsv`: a row for each experiment, test set and decision."""

from smtflow.core.lines import write_lines
from smtflow.experiment.store import read_json
from smtflow.steps.context import Context

_HEADER = "experiment\ttest_set\tdecision\tbleu\tchrf\tlength_ratio\tbleu_signature\tchrf_signature"
_SCORES = "{bleu:.2f}\t{chrf:.2f}\t{length_ratio:.3f}\t{bleu_signature}\t{chrf_signature}"


def run(context: Context) -> None:
    rows = [_HEADER]
    for experiment, test_set in (
        (e["name"], name) for e in context.settings["experiments"] for name in e["test_sets"]
    ):
        scores = read_json(context.parent(f"{experiment}/evaluate/{test_set}") / "scores.json")
        rows += [f"{experiment}\t{test_set}\t{name}\t{_SCORES.format(**row)}" for name, row in scores.items()]
    write_lines(context.output / "scores.tsv", rows)
