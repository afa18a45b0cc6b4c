"""`scores.tsv`, `report.html` and, if some experiments differ only in their tuning seed, `seeds.tsv`."""

from smtflow.core.lines import write_lines
from smtflow.report.page import render_page
from smtflow.report.results import Run
from smtflow.report.tables import score_lines, seed_lines, seed_rows
from smtflow.steps.context import Context


def _runs(context: Context) -> list[Run]:
    jobs: dict[str, dict[str, str]] = {}
    for role, address in context.job.parents.items():
        name, _, path = role.partition("/")
        jobs.setdefault(name, {})[path] = address
    return [
        Run(each["name"], position, each["config"], each["test_sets"], jobs[each["name"]], context.store)
        for position, each in enumerate(context.settings["experiments"])
    ]


def run(context: Context) -> None:
    runs = _runs(context)
    write_lines(context.output / "scores.tsv", score_lines(runs))
    if rows := seed_rows(runs):
        write_lines(context.output / "seeds.tsv", seed_lines(rows))
    write_lines(context.output / "report.html", [render_page(runs)])
