"""A 5-gram model: its perplexity against lmplz's, and the cost of training on the English Hansards.

With `--links`, the cost of the other n-gram models of an experiment instead.
"""

import shutil
import sys
import tempfile
from argparse import Namespace
from itertools import islice
from pathlib import Path

from measure import SMTFLOW, measure, parser

from smtflow.core.lines import iter_lines, open_input
from smtflow.core.links import Links
from smtflow.core.model_files import save_model
from smtflow.core.text import Bitext, Text
from smtflow.lm.arpa import read_arpa

TRAIN_AND_STORE = """
import sys
from smtflow.core.lines import iter_lines
from smtflow.core.text import Text
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import LanguageModelSettings

text, folder, threads = sys.argv[1:]
train_lm(Text.from_lines(iter_lines(text)), LanguageModelSettings(order=5), int(threads), folder=folder)
"""

TRAIN_OTHER = """
import sys
from pathlib import Path
from smtflow.core.links import Links
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.lm.class_model import train_class_model
from smtflow.phrases.operations import train_operation_model
from smtflow.rerank.model_training import train_rerank_models
from smtflow.settings.lm import ClassModelSettings, OperationModelSettings

scratch, kind, threads = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
pairs, links = load_model(Bitext, scratch / "pairs"), load_model(Links, scratch / "links")
train, *arguments = {
    "class": (train_class_model, pairs.target, ClassModelSettings()),
    "operation": (train_operation_model, pairs, links, OperationModelSettings()),
    "reranking": (train_rerank_models, pairs.target, ["backward_lm", "coarse_lm"]),
}[kind]
train(*arguments, threads, folder=scratch / kind)
"""


def compare_perplexity(system: Path, scratch: Path) -> None:
    """Also compiles the kernels, so that the timing below leaves that out."""
    measure([*SMTFLOW, "train-lm", system / "train.en.xz", "-o", scratch / "small.arpa"])
    reference = Text.from_lines(iter_lines(system / "reference.en"))
    for name, path in ("smtflow", scratch / "small.arpa"), ("lmplz", system / "lm.arpa.gz"):
        print(f"Multi30k perplexity, {name}: {read_arpa(path).perplexity(reference):.5f}")


def time_training(options: Namespace, scratch: Path) -> None:
    text, arpa = scratch / "train.txt", scratch / "large.arpa"
    with open_input(options.data / "hansards" / "train.en.xz") as packed, text.open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    print(f"Hansards: {sum(len(line.split()) for line in iter_lines(text)):,} tokens")
    ours = [sys.executable, "-c", TRAIN_AND_STORE, text, scratch / "lm", options.threads]
    print("smtflow, ready to query:", measure(ours))
    if options.peers:
        lmplz = [options.peers / "lmplz", "-o", 5, "-S", options.lmplz_memory, "-T", scratch]
        print(f"lmplz -S {options.lmplz_memory}:", measure(lmplz, text, arpa))
        print("build_binary:", measure([options.peers / "build_binary", arpa, scratch / "large.binary"]))


def time_other_models(options: Namespace, scratch: Path) -> None:
    sides = (options.data / "hansards" / f"train.{language}.xz" for language in ("en", "fr"))
    english, french, links = (islice(iter_lines(path), options.pairs) for path in (*sides, options.links))
    save_model(Bitext.from_lines(english, french), scratch / "pairs")
    save_model(Links.from_lines(links), scratch / "links")
    for kind in "class", "operation", "reranking":
        print(f"{kind}:", measure([sys.executable, "-c", TRAIN_OTHER, scratch, kind, options.threads]))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--threads", type=int, default=2)
    arguments.add_argument("--lmplz-memory", default="500M", help="its -S; build_binary needs more than this")
    arguments.add_argument("--links", type=Path, help="word links of the Hansards, English first")
    arguments.add_argument("--pairs", type=int, help="with --links, use only the first so many")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.links:
            time_other_models(options, Path(scratch))
        else:
            compare_perplexity(options.data / "moses-multi30k", Path(scratch))
            time_training(options, Path(scratch))


if __name__ == "__main__":
    main()
