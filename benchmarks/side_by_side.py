"""Every stage through the workflow, its command and Python, on 1 and 2 threads; then beside its peers.

The inputs of the first part are the last pairs of the Europarl file, on which no default was chosen.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import SMTFLOW, Cost, measure, parser

from smtflow.core.lines import read_lines, write_lines
from smtflow.metrics.score import Scorer

CONFIG = """source: fr
target: en
corpus:
  train: [{source: train.fr, target: train.en}]
  dev: {source: dev.fr, target: dev.en}
  test: {test: {source: test.fr, target: test.en}}
rerank: {neural: false}
"""
HEAD = """import sys
from smtflow.core.lines import read_lines
from smtflow.core.text import Bitext, Text
*files, threads = sys.argv[1:]; threads = int(threads)
"""
PAIRS = "bitext = Bitext.from_lines(read_lines(files[0]), read_lines(files[1]))\n"
TOKENS = ["results/main/prepare_corpus/train.source.tok", "results/main/prepare_corpus/train.target.tok"]
# For each stage: its jobs in the workflow, its command, that command's files, and the same work in Python.
STAGES = {
    "word alignment": (
        ["align_words", "symmetrize"],
        ["align-words", "-o", "out.links"],
        TOKENS,
        f"{PAIRS}from smtflow.align.training import align_words\n"
        "align_words(bitext, threads=threads).links()",
    ),
    "phrase tables": (
        ["extract_phrases"],
        ["extract-phrases", "-o", "out.table"],
        [*TOKENS, "results/main/symmetrize/links.txt"],
        f"{PAIRS}from smtflow.core.links import Links\nfrom smtflow.phrases.extract import extract_phrases\n"
        "extract_phrases(bitext, Links.from_lines(read_lines(files[2])), threads=threads)",
    ),
    "language model": (
        ["train_lm"],
        ["train-lm", "-o", "out.arpa"],
        TOKENS[1:],
        "from smtflow.lm.kneser_ney import train_lm\nfrom smtflow.settings.lm import LanguageModelSettings\n"
        "train_lm(Text.from_lines(read_lines(files[0])), LanguageModelSettings(), threads)",
    ),
    "translation": (
        ["generate_nbest/test", "rerank/test", "select_mbr/test"],
        ["translate", "-o", "out.en", "-i"],
        ["test.fr", "results/main/system"],
        "from smtflow import System\nSystem.load(files[1]).translate(read_lines(files[0]), threads)",
    ),
}
BESIDE_PEERS = {
    "experiment": ["--quick-too"],
    "align_words": ["--only", "Hansards", "--threads", "1", "2"],
    "align_sentences": ["--only", "Text+Berg"],
    "extract_phrases": [],
    "train_lm": ["--threads", "1"],
    "decode": [],
    "mbr": [],
}
SET_PAIRS = 1000


def in_workflow(results: Path, jobs: list[str]) -> Cost:
    addresses = json.loads((results / "main" / "experiment.json").read_text())["results"]
    costs = [json.loads((results / "logs" / f"{addresses[job]}.cost.json").read_text()) for job in jobs]
    times = (sum(cost[name] for cost in costs) for name in ("cpu_seconds", "wall_seconds"))
    return Cost(*times, max(cost["peak_megabytes"] for cost in costs))


def interfaces(data: Path, pairs: int, folder: Path) -> None:
    for language in ("fr", "en"):
        lines = read_lines(data / "europarl" / f"train.{language}.xz")[::-1]
        for name, start, end in (("test", 0, 1), ("dev", 1, 2), ("train", 2, 2 + pairs / SET_PAIRS)):
            write_lines(folder / f"{name}.{language}", lines[start * SET_PAIRS : int(end * SET_PAIRS)])
    (folder / "config.yaml").write_text(CONFIG)
    print(f"{pairs} pairs:", measure([*SMTFLOW, "run", folder / "config.yaml", "--", "--quiet", "all"]))
    for stage, (jobs, command, files, code) in STAGES.items():
        print(f"    {stage}, workflow:", in_workflow(folder / "results", jobs))
        one, two = (measure([*SMTFLOW, *command, *files, "--threads", n], cwd=folder) for n in (1, 2))
        print(f"    {stage}, command: {one}; {one.wall_seconds / two.wall_seconds:.2f} times on 2 threads")
        print(
            f"    {stage}, Python:",
            measure([sys.executable, "-c", HEAD + code, *files, 1], cwd=folder),
            flush=True,
        )
    scorer = Scorer([read_lines(folder / "test.en")])
    for name, path in (("workflow", "results/main/translations/test.txt"), ("command", "out.en")):
        print(f"    BLEU of the {name}: {scorer.measure(read_lines(folder / path))[0].bleu:.2f}")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", nargs="*", type=int, default=[5_000, 50_000])
    options.add_argument("--stages", nargs="*", default=list(BESIDE_PEERS), choices=BESIDE_PEERS)
    arguments = options.parse_args()
    for pairs in arguments.pairs:
        with tempfile.TemporaryDirectory() as scratch:
            interfaces(arguments.data, pairs, Path(scratch))
    shared = ["--data", arguments.data, *(["--peers", arguments.peers] if arguments.peers else [])]
    for stage in arguments.stages:
        print(f"\n{stage}.py", flush=True)
        script = Path(__file__).with_name(f"{stage}.py")
        subprocess.run([sys.executable, script, *shared, *BESIDE_PEERS[stage]], check=True)


if __name__ == "__main__":
    main()
