"""A 5-gram model: its perplexity against lmplz's, and the cost of training on the English Hansards."""

import shutil
import sys
import tempfile
from pathlib import Path

from measure import SMTFLOW, measure, parser

from smtflow.core.lines import iter_lines, open_input
from smtflow.core.text import Text
from smtflow.lm.arpa import read_arpa

TRAIN_AND_STORE = """
import sys
from smtflow.core.lines import iter_lines
from smtflow.core.model_files import save_model
from smtflow.core.text import Text
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import LanguageModelSettings

save_model(train_lm(Text.from_lines(iter_lines(sys.argv[1])), LanguageModelSettings(order=5)), sys.argv[2])
"""


def compare_perplexity(system: Path, scratch: Path) -> None:
    """Also compiles the kernels, so that the timing below leaves that out."""
    measure([*SMTFLOW, "train-lm", system / "train.en.xz", "-o", scratch / "small.arpa"])
    reference = Text.from_lines(iter_lines(system / "reference.en"))
    for name, path in ("smtflow", scratch / "small.arpa"), ("lmplz", system / "lm.arpa.gz"):
        print(f"Multi30k perplexity, {name}: {read_arpa(path).perplexity(reference):.5f}")


def time_training(corpus: Path, peers: Path | None, scratch: Path) -> None:
    text, arpa = scratch / "train.txt", scratch / "large.arpa"
    with open_input(corpus) as packed, text.open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    print(f"Hansards: {sum(len(line.split()) for line in iter_lines(text)):,} tokens")
    print("smtflow, ready to query:", measure([sys.executable, "-c", TRAIN_AND_STORE, text, scratch / "lm"]))
    if peers:
        print("lmplz:", measure([peers / "lmplz", "-o", 5, "-S", "4G", "-T", scratch], text, arpa))
        print("build_binary:", measure([peers / "build_binary", arpa, scratch / "large.binary"]))


def main() -> None:
    options = parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare_perplexity(options.data / "moses-multi30k", Path(scratch))
        time_training(options.data / "hansards" / "train.en.xz", options.peers, Path(scratch))


if __name__ == "__main__":
    main()
