"""The cost of the report: of the default run, of ten WMT13 systems on 3,000 sentences, and in Chromium.

Also the corpus analysis on the Hansards, at two sizes.
"""

import shutil
import tempfile
import time
from dataclasses import asdict, replace
from os.path import getmtime
from pathlib import Path

import numpy as np
from measure import SMTFLOW, measure, parser
from playwright.sync_api import sync_playwright

from smtflow.core.lines import iter_lines, read_lines, write_lines
from smtflow.core.text import Bitext
from smtflow.decide.coverage import measure_coverage
from smtflow.experiment.job import Job
from smtflow.experiment.store import Store, read_json, write_json
from smtflow.metrics.score import Scorer
from smtflow.report.corpus_analysis import TokenizedSet, analyse_corpus

SYSTEMS, SENTENCES = 10, 3000
# Sets a control, and waits for the page to be laid out again.
CHANGE = """([name, property, value]) => {
  const control = document.getElementById("controls").elements[name], start = performance.now();
  control[property] = value;
  control.dispatchEvent(new Event("input", {bubbles: true}));
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def two_word_phrases(source: str, output: str) -> list[tuple]:
    """WMT's systems left no derivations, so these stand in for them."""
    sides = source.split(), output.split()
    starts = range(0, len(sides[1]), 2)
    return [(start, *(" ".join(words[start : start + 2]) for words in sides), False) for start in starts]


def write_evaluation(folder: Path, text: dict, outputs: list[str]) -> None:
    scores, statistics = Scorer(text["references"]).measure(outputs)
    decisions = ("chance", "first", "sum", "reranked", "mbr", "oracle", "final")
    write_json(folder / "scores.json", dict.fromkeys(decisions, asdict(scores)))
    write_json(folder / "text.json", text)
    write_json(folder / "phrases.json", list(map(two_word_phrases, text["source"], outputs)))
    write_lines(folder / "final.txt", outputs)
    for decision in decisions:
        for metric, values in statistics.items():
            np.save(folder / f"{decision}.{metric}.npy", values)
    arrays = {metric: np.array(values) for metric, values in statistics.items()}
    coverage = measure_coverage(np.linspace(0, 1, len(outputs)), arrays, 50)
    write_json(folder / "coverage.json", coverage and asdict(coverage))


def with_wmt_systems(job: Job, store: Store, data: Path) -> Job:
    """Ten experiments that share main's training, each with one system's output as its evaluation."""
    source, reference = (read_lines(data / "newstest" / f"newstest2013.{side}") for side in ("fr", "en"))
    main = job.settings["experiments"][0]
    shared = {role.partition("/")[2]: at for role, at in job.parents.items() if role.startswith("main/")}
    experiments, parents = [], {}
    for path in sorted((data / "wmt13" / "systems").iterdir())[:SYSTEMS]:
        name = path.stem
        write_evaluation(
            store.folder(f"wmt/{name}"), {"source": source, "references": [reference]}, read_lines(path)
        )
        experiments.append(main | {"name": name, "test_sets": ["news"]})
        parents |= {f"{name}/{step}": at for step, at in (shared | {"evaluate/news": f"wmt/{name}"}).items()}
    return replace(job, settings={"experiments": experiments}, parents=parents)


def time_job(title: str, job: Job, store: Store) -> Path:
    store.save_job(job)
    step = (SMTFLOW[0], "-m", "smtflow.steps", job.address, 1, store.results / "report.log")
    cost, page = (
        measure(("env", "-C", store.results.parent, *step)),
        store.folder(job.address) / "report.html",
    )
    print(f"{title}: {cost}; the page has {page.stat().st_size / 1e6:.1f} MB")
    return page


def time_browser(report: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.goto(report.as_uri())
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart")
        print(f"loading: {loaded:.0f} ms for {page.inner_text('#shown')}")
        for change in (
            ("search", "value", "government"),
            ("search", "value", "the"),
            ("order", "value", "gain"),
            ("order", "value", "longest"),
            ("phrases", "checked", True),
        ):
            print(f"{change[0]} = {change[2]}: {page.evaluate(CHANGE, change):.0f} ms")


def time_analysis(folder: Path) -> None:
    corpus = Bitext.from_lines(*(iter_lines(next(folder.glob(f"train.{side}*"))) for side in ("fr", "en")))
    held = corpus.slice(0, SENTENCES)
    for size in (len(corpus) // 10, len(corpus)):
        start = time.process_time()
        analyse_corpus(corpus.slice(SENTENCES, size), {"test": TokenizedSet(held.source, [held.target])}, 1)
        print(f"analysing {size - SENTENCES:,} pairs: {time.process_time() - start:.1f} CPU s")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--project", type=Path, help="a folder to keep the default run in, for next time")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = (arguments.project or Path(scratch)).absolute()
        if not (project / "config.yaml").exists():
            measure((*SMTFLOW, "init", project))
        measure((*SMTFLOW, "run", project / "config.yaml", "--", "--quiet", "all"))
        store = Store(project / "results")
        reports = map(read_json, sorted(store.root.glob("report/*/job.json"), key=getmtime, reverse=True))
        identity = next(report for report in reports if "main/tune" in report["parents"])
        job = Job("report", identity["settings"], identity["parents"])
        time_job("the default run", job, store)
        time_browser(time_job(f"{SYSTEMS} experiments", with_wmt_systems(job, store, arguments.data), store))
    time_analysis(arguments.data / "hansards")


if __name__ == "__main__":
    main()
