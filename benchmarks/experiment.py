"""Whole experiments, from raw text to scores: Multi30k and Europarl."""

import shutil
import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
from measure import SMTFLOW, measure, parser

from smtflow.core.lines import iter_lines, read_lines, write_lines
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.bootstrap import Bootstrap

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
PARTS = ("train", "val", "test_2016_flickr")
EUROPARL_PAIRS = 100_000


def report(name: str, folder: Path, *settings: str) -> None:
    options = [part for setting in settings for part in ("--set", setting)]
    cost = measure([*SMTFLOW, "run", folder / "config.yaml", *options, "--", "--quiet", "all"])
    print(f"{name}: {cost}")
    for row in (folder / "results" / "scores.tsv").read_text().splitlines()[1:]:
        print("   ", *row.split("\t")[:5], flush=True)


def lay_out(data: Path, corpus: str, folder: Path) -> tuple[str, str]:
    """Under the file names of the Multi30k example. Returns the languages."""
    if corpus == "europarl":
        languages, files = ["fr", "en"], ("europarl/train.{}.xz", "europarl/dev.{}", "europarl/test.{}")
    else:
        languages, files = corpus.split("-"), [f"multi30k/{name}.{{}}" for name in PARTS]
    for name, file in zip(PARTS, files, strict=True):
        for role, language in zip(("de", "en"), languages, strict=True):
            write_lines(
                folder / f"{name}.{role}", islice(iter_lines(data / file.format(language)), EUROPARL_PAIRS)
            )
    return f"source={languages[0]}", f"target={languages[1]}"


def compare(folder: Path, peer: Path) -> None:
    references = read_lines(folder / f"{PARTS[2]}.en")
    bootstrap, offsets = Bootstrap(len(references)), np.arange(len(references) + 1)
    ours, theirs = (
        bootstrap.estimate("bleu", Bleu().statistics(read_lines(path), offsets, [references]))
        for path in (folder / "results" / "main" / "translations" / "flickr.txt", peer)
    )
    lead = ours.against(theirs)
    interval = f"{lead.low:+.2f} to {lead.high:+.2f}"
    print(f"    over Moses's {theirs.score:.2f}: {lead.gain:+.2f} ({interval}), p = {lead.p_value:.3f}")


def run_moses(peers: Path, folder: Path, languages: list[str]) -> None:
    recipe = Path(__file__).resolve().with_name("moses_recipe.py")
    print(
        "Moses:",
        measure([sys.executable, recipe, peers, *languages], stdout=folder / "moses.txt", cwd=folder),
    )
    compare(folder, folder / "moses.txt")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--corpora", nargs="+", default=["de-en"], help="also en-fr, europarl, ...")
    options.add_argument("--quick-too", action="store_true", help="first run afresh with no neural models")
    options.add_argument("--set", nargs="*", default=[], help="settings, such as rerank.neural=false")
    options.add_argument("--config", default="multi30k.yaml", help="one of docs/examples")
    options.add_argument("--moses", type=Path, help="a folder of Moses's translations, as <corpus>.txt")
    options.add_argument("--keep", type=Path, help="a folder in which to run and leave the experiments")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in arguments.corpora:
            folder = Path(arguments.keep or scratch, corpus)
            languages = lay_out(arguments.data, corpus, folder)
            shutil.copyfile(EXAMPLES / arguments.config, folder / "config.yaml")
            if arguments.quick_too:
                report(f"{corpus}, not neural", folder, *languages, *arguments.set, "rerank.neural=false")
                shutil.rmtree(folder / "results")
            report(corpus, folder, *languages, *arguments.set)
            if arguments.peers:
                run_moses(arguments.peers.resolve(), folder, [each.partition("=")[2] for each in languages])
            if arguments.moses:
                compare(folder, arguments.moses / f"{corpus}.txt")


if __name__ == "__main__":
    main()
