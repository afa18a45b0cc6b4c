"""Whole experiments: the default one from a cold start, and Multi30k from raw text to scores."""

import os
import shutil
import tempfile
from pathlib import Path

from measure import SMTFLOW, measure, parser

MULTI30K_CONFIG = Path(__file__).parents[1] / "docs" / "examples" / "multi30k.yaml"
QUIET = ("--", "--quiet", "all")


def report(name: str, folder: Path, *options: str) -> None:
    print(f"{name}: {measure([*SMTFLOW, 'run', folder / 'config.yaml', *options, *QUIET])}", flush=True)


def print_scores(folder: Path) -> None:
    for row in (folder / "results" / "scores.tsv").read_text().splitlines()[1:]:
        print("   ", *row.split("\t")[1:5])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", nargs="+", default=["de-en"], help="Multi30k directions, such as en-fr")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SMTFLOW_CACHE"] = f"{scratch}/kernels"
        default = Path(scratch, "default")
        measure([*SMTFLOW, "init", default])
        report("default experiment, compiling the kernels", default)
        print_scores(default)
        report("the same again, with nothing to do", default)
        shutil.rmtree(default / "results")
        report("default experiment, kernels cached", default)

        for pair in arguments.pairs:
            source, target = pair.split("-")
            folder = Path(scratch, pair)
            folder.mkdir()
            shutil.copyfile(MULTI30K_CONFIG, folder / "config.yaml")
            for name in ("train", "val", "test_2016_flickr"):
                for role, language in (("de", source), ("en", target)):
                    shutil.copyfile(
                        arguments.data / "multi30k" / f"{name}.{language}", folder / f"{name}.{role}"
                    )
            report(f"Multi30k {pair}", folder, "--set", f"source={source}", "--set", f"target={target}")
            print_scores(folder)


if __name__ == "__main__":
    main()
