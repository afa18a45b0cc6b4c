"""Word alignment: the whole command's cost and its AER, beside eflomal's and fast_align's.

With `--peers`, fast_align comes from that folder and eflomal from its installed PyPI package.
"""

import shutil
import sysconfig
import tempfile
from itertools import islice
from pathlib import Path

from gold_corpora import GoldCorpus, gold_corpora
from measure import SMTFLOW, Cost, measure, parser

from smtflow.align.error_rate import GoldLinks, alignment_error_rate
from smtflow.align.symmetrize import symmetrize
from smtflow.core.lines import iter_lines, write_lines
from smtflow.core.links import Links
from smtflow.core.parallel import available_cores
from smtflow.settings.align import SymmetrizeSettings

METHODS = ("grow-diag-final-and", "intersection")
EFLOMAL = Path(sysconfig.get_path("scripts")) / "eflomal-align"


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


def run_eflomal(work: Path, prefix: int) -> Cost:
    """It folds case itself."""
    texts = ("-s", work / "source", "-t", work / "target", "-f", work / "forward", "-r", work / "reverse")
    return measure([EFLOMAL, "--overwrite", *texts, "--source-prefix", prefix, "--target-prefix", prefix])


def scored_part(path: Path, gold: GoldLinks) -> Links:
    return Links.from_lines(islice(iter_lines(path), len(gold.sure)))


def peer_error_rates(work: Path, gold: GoldLinks) -> str:
    directions = [scored_part(work / name, gold) for name in ("forward", "reverse")]
    merged = {method: symmetrize(*directions, SymmetrizeSettings(method=method)) for method in METHODS}
    return ", ".join(f"{method} {alignment_error_rate(links, gold):.1f}" for method, links in merged.items())


def compare(corpus: GoldCorpus, work: Path, thread_counts: list[int], peers: Path | None) -> None:
    write_lines(work / "source", corpus.lines("en"))
    write_lines(work / "target", corpus.lines(corpus.language))
    gold = corpus.gold()
    ours: dict[str, Cost] = {}
    for threads in thread_counts:
        for name, choices in (
            ("defaults", ("--save", work / "aligner")),
            ("the saved aligner", ("--aligner", work / "aligner")),
            ("Models 1 and 2", ("--models", "ibm1,ibm2")),
        ):
            cost = run_smtflow(work, *choices, "--threads", threads)
            ours.setdefault(name, cost)
            rate = alignment_error_rate(scored_part(work / "links", gold), gold)
            print(f"{corpus.name}, smtflow, {name}, --threads {threads}: {cost}; AER {rate:.1f}", flush=True)

    def report(peer: str, cost: Cost, rival: str) -> None:
        ratio = f"{cost.cpu_seconds / ours[rival].cpu_seconds:.1f} times the CPU of {rival}"
        print(f"{corpus.name}, {peer}: {cost}; AER {peer_error_rates(work, gold)}; {ratio}", flush=True)

    if peers:
        report("eflomal", run_eflomal(work, prefix=4 if "XL-WA" in corpus.name else 0), "defaults")
        report("fast_align", run_fast_align(work, peers / "fast_align"), "Models 1 and 2")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", type=int, nargs="*", default=[100_000], help="sizes of Hansards to take")
    options.add_argument(
        "--threads", type=int, nargs="+", default=[available_cores()], help="smtflow's; ratios use the first"
    )
    options.add_argument("--only", default="", help="just the corpora with this in their names, as Hansards")
    arguments = options.parse_args()
    if arguments.peers and not shutil.which("fast_align", path=arguments.peers):
        options.error(f"{arguments.peers} has no fast_align. Build it there.")
    if arguments.peers and not EFLOMAL.exists():
        options.error("eflomal is not installed. Run `pip install eflomal`.")
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for side in ("source", "target"):
            write_lines(work / side, ["compile the kernels"])
        run_smtflow(work, "--method", METHODS[0], "--probabilities", work / "scored")
        for corpus in gold_corpora(arguments.data, arguments.pairs, is_dev=False):
            if arguments.only in corpus.name:
                compare(corpus, work, arguments.threads, arguments.peers)


if __name__ == "__main__":
    main()
