"""What guessing, segmenting, reordering, factors and cascades are worth, against systems without them."""

import json
import tempfile
from pathlib import Path

import numpy as np
from measure import SMTFLOW, measure, parser

from smtflow.metrics.bootstrap import Bootstrap

BIBLE = ("bible/train.{}.xz", "bible/dev.{}", "bible/test.{}")
MULTI30K = ("multi30k/train.{}", "multi30k/val.{}", "multi30k/test_2016_flickr.{}")
KYOTO = ("kyoto/train.{}.xz", "kyoto/dev.{}", "kyoto/test.{}")

IN_ORDER = {"reorder": {"method": "none"}}
COPYING = {"guess": {"methods": []}, "segment": {"source": "none"}}
# Each experiment is compared with the one before it. `main` has all the defaults.
PAIRS = {
    "de-en": (MULTI30K, {"copying": COPYING, "main": {}}),
    "en-fr": (MULTI30K, {"copying": COPYING, "main": {}}),
    "tr-en": (BIBLE, {"plain": IN_ORDER | COPYING, "in-order": IN_ORDER, "main": {}}),
    "hi-en": (BIBLE, {"plain": IN_ORDER | COPYING, "in-order": IN_ORDER, "main": {}}),
    "en-hi": (BIBLE, {"in-order": IN_ORDER, "main": {}}),
    "en-tr": (BIBLE, {"in-order": IN_ORDER, "main": {}, "factors": {"factors": {}}}),
    "ja-en": (KYOTO, {"in-order": IN_ORDER, "main": {}}),
}


def write_config(data: Path, pair: str, folder: Path) -> None:
    (source, target), (files, experiments) = pair.split("-"), PAIRS[pair]
    train, dev, test = (
        {"source": str(data / file.format(source)), "target": str(data / file.format(target))}
        for file in files
    )
    config = {
        "source": source,
        "target": target,
        "corpus": {"train": [train], "dev": dev, "test": {"test": test}},
    }
    config["experiments"] = {name: changes for name, changes in experiments.items() if name != "main"}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(config, indent=1))


def cpu_seconds(results: Path, experiment: str) -> float:
    addresses = json.loads((results / experiment / "experiment.json").read_text())["results"].values()
    return sum(
        json.loads((results / "logs" / f"{a}.cost.json").read_text())["cpu_seconds"] for a in addresses
    )


def report(results: Path, experiments: list[str]) -> None:
    earlier = {}
    for name in experiments:
        folder, cells = results / name / "evaluate" / "test", []
        for metric in ("bleu", "chrf"):
            statistics = np.load(folder / f"final.{metric}.npy")
            estimate = Bootstrap(len(statistics)).estimate(metric, statistics)
            cells.append(f"{metric} {estimate.score:.2f}")
            if metric in earlier:
                lead = estimate.against(earlier[metric])
                cells[-1] += (
                    f" ({lead.gain:+.2f}, {lead.low:+.2f} to {lead.high:+.2f}, p = {lead.p_value:.3f})"
                )
            earlier[metric] = estimate
        copied = len(json.loads((folder / "unknown_words.json").read_text())["copied"])
        order = json.loads((results / name / "reorder_corpus" / "order.json").read_text())
        tau = (order["after"] or order["before"])["kendall_tau"]
        print(
            f"    {name}",
            *cells,
            f"{copied} copied",
            f"tau {tau:.2f}",
            f"{cpu_seconds(results, name):.0f} CPU s",
            sep="; ",
        )
        scores = json.loads((folder / "scores.json").read_text())
        print(
            "        BLEU:",
            ", ".join(f"{rule} {each['bleu']:.2f}" for rule, each in scores.items()),
            flush=True,
        )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", nargs="+", default=list(PAIRS), choices=PAIRS)
    options.add_argument("--set", nargs="*", default=[], help="settings, such as rerank.neural=false")
    options.add_argument("--keep", type=Path, help="a folder in which to run and leave the experiments")
    arguments = options.parse_args()
    settings = [part for setting in arguments.set for part in ("--set", setting)]
    for pair in arguments.pairs:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(arguments.keep or scratch, pair)
            write_config(arguments.data.resolve(), pair, folder)
            print(pair, measure([*SMTFLOW, "run", folder / "config.yaml", *settings, "--", "--quiet", "all"]))
            report(folder / "results", list(PAIRS[pair][1]))


if __name__ == "__main__":
    main()
