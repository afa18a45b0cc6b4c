"""Word alignment: the whole command's cost and its AER, beside eflomal's and fast_align's."""

import shutil
import tempfile
from itertools import islice
from pathlib import Path

from gold_corpora import gold_corpora
from measure import SMTFLOW, Cost, measure, parser

from smtflow.align.error_rate import GoldLinks, alignment_error_rate
from smtflow.align.symmetrize import symmetrize
from smtflow.core.lines import iter_lines, write_lines
from smtflow.core.links import Links
from smtflow.settings.align import SymmetrizeSettings

METHODS = ("grow-diag-final-and", "intersection")


def run_smtflow(work: Path, *options: object) -> Cost:
    return measure(
        [*SMTFLOW, "align-words", work / "source", work / "target", "-o", work / "links", *options]
    )


def run_fast_align(work: Path, program: Path) -> Cost:
    pairs = zip(iter_lines(work / "source"), iter_lines(work / "target"), strict=True)
    write_lines(work / "joined", (f"{source} ||| {target}".lower() for source, target in pairs))
    command = [program, "-i", work / "joined", "-d", "-o", "-v"]
    forward = measure(command, stdout=work / "forward")
    reverse = measure([*command, "-r"], stdout=work / "reverse")
    return Cost(
        forward.cpu_seconds + reverse.cpu_seconds,
        forward.wall_seconds + reverse.wall_seconds,
        max(forward.peak_megabytes, reverse.peak_megabytes),
    )


def run_eflomal(work: Path, program: Path, prefix: int) -> Cost:
    """It folds case itself."""
    texts = ("-s", work / "source", "-t", work / "target", "-f", work / "forward", "-r", work / "reverse")
    return measure([program, "--overwrite", *texts, "--source-prefix", prefix, "--target-prefix", prefix])


def scored_part(path: Path, gold: GoldLinks) -> Links:
    return Links.from_lines(islice(iter_lines(path), len(gold.sure)))


def peer_error_rates(work: Path, gold: GoldLinks) -> str:
    directions = [scored_part(work / name, gold) for name in ("forward", "reverse")]
    merged = {method: symmetrize(*directions, SymmetrizeSettings(method=method)) for method in METHODS}
    return ", ".join(f"{method} {alignment_error_rate(links, gold):.1f}" for method, links in merged.items())


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", type=int, nargs="*", default=[100_000], help="sizes of Hansards to take")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for side in ("source", "target"):
            write_lines(work / side, ["compile the kernels"])
        run_smtflow(work, "--method", METHODS[0])
        for corpus in gold_corpora(arguments.data, arguments.pairs, is_dev=False):
            write_lines(work / "source", corpus.lines("en"))
            write_lines(work / "target", corpus.lines(corpus.language))
            gold = corpus.gold()
            for name, choices in (
                ("defaults", ("--save", work / "aligner")),
                ("the saved aligner", ("--aligner", work / "aligner")),
                ("Models 1 and 2", ("--models", "ibm1,ibm2")),
            ):
                cost = run_smtflow(work, *choices)
                rate = alignment_error_rate(scored_part(work / "links", gold), gold)
                print(f"{corpus.name}, smtflow, {name}: {cost}; AER {rate:.1f}", flush=True)
            if program := arguments.peers and shutil.which("eflomal-align", path=arguments.peers):
                cost = run_eflomal(work, Path(program), prefix=4 if "XL-WA" in corpus.name else 0)
                print(f"{corpus.name}, eflomal: {cost}; AER {peer_error_rates(work, gold)}", flush=True)
            if program := arguments.peers and shutil.which("fast_align", path=arguments.peers):
                cost = run_fast_align(work, Path(program))
                print(f"{corpus.name}, fast_align: {cost}; AER {peer_error_rates(work, gold)}", flush=True)


if __name__ == "__main__":
    main()
