"""A whole experiment on a tenth of the Hansards and on all of it: how each step's time and memory grow."""

import json
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil
from measure import SMTFLOW, measure, parser

from smtflow.core.lines import iter_lines, write_lines

CONFIG = "source: fr\ntarget: en\ncorpus: {train: [{source: train.fr, target: train.en}]}\n"


def peak_of_all(done: threading.Event) -> float:
    """The most MB that all child processes held at once, with the pages that they mapped."""
    peak = 0
    while not done.wait(0.5):
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
            )
    return peak / 2**20


def run(data: Path, pairs: int, folder: Path, settings: list[str]) -> dict[str, dict[str, float]]:
    for language in ("fr", "en"):
        lines = iter_lines(data / "hansards" / f"train.{language}.xz")
        write_lines(folder / f"train.{language}", islice(lines, pairs))
    (folder / "config.yaml").write_text(CONFIG)
    done, results = threading.Event(), folder / "results"
    with ThreadPoolExecutor(1) as watcher:
        peak = watcher.submit(peak_of_all, done)
        try:
            cost = measure([*SMTFLOW, "run", folder / "config.yaml", *settings, "--", "--quiet", "all"])
        finally:
            done.set()
    files = {path.stat().st_ino: path.stat().st_size for path in (results / "store").rglob("*")}
    print(f"{pairs} pairs: {cost}; {peak.result():.0f} MB in all; {sum(files.values()) / 1e9:.1f} GB on disk")
    for row in (results / "scores.tsv").read_text().splitlines()[1:]:
        print("   ", *row.split("\t")[2:5], flush=True)
    jobs = json.loads((results / "main" / "experiment.json").read_text())["results"]
    return {job: json.loads((results / "logs" / f"{at}.cost.json").read_text()) for job, at in jobs.items()}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", nargs="+", type=int, default=[113_010, 1_130_104])
    options.add_argument("--set", nargs="*", default=[], help="settings, such as rerank.neural=false")
    options.add_argument("--keep", type=Path, help="a folder in which to run and leave the experiments")
    arguments = options.parse_args()
    settings = [part for setting in arguments.set for part in ("--set", setting)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(arguments.keep or scratch)
        costs = [run(arguments.data, pairs, folder / str(pairs), settings) for pairs in arguments.pairs]
    print("step, and for each size: CPU s, wall s, peak MB")
    for job in costs[0]:
        cells = (
            "{cpu_seconds:.1f}, {wall_seconds:.1f}, {peak_megabytes:.0f}".format(**each[job])
            for each in costs
        )
        print(job, *cells, sep="\t")


if __name__ == "__main__":
    main()
