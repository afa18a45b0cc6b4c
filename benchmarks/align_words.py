"""Word alignment in both directions: the whole command's cost and its AER, beside fast_align's."""

import tempfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from measure import SMTFLOW, Cost, measure, parser

from smtflow.align.error_rate import GoldLinks, alignment_error_rate
from smtflow.align.symmetrize import symmetrize
from smtflow.core.lines import iter_lines, read_lines, write_lines
from smtflow.core.links import Links
from smtflow.settings.align import SymmetrizeSettings

METHODS = ("grow-diag-final-and", "intersection")


def corpora(data: Path) -> Iterator[tuple[str, Path, str, tuple[str, ...]]]:
    """A name, a folder, the language beside English, and the files to join, those with gold links first."""
    yield "Hansards", data / "hansards", "fr", ("test.{}", "trial.{}", "train.{}.xz")
    for language in ("es", "hu", "ru"):
        yield f"XL-WA {language}", data / "xlwa" / language, language, ("test.{}", "dev.{}", "train.{}")


def run_smtflow(work: Path) -> Cost:
    outputs = ("-o", work / "links", "--forward", work / "forward", "--reverse", work / "reverse")
    return measure([*SMTFLOW, "align-words", work / "source", work / "target", *outputs])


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


def error_rates(work: Path, gold: GoldLinks) -> str:
    forward, reverse = (
        Links.from_lines(islice(iter_lines(work / name), len(gold.sure))) for name in ("forward", "reverse")
    )
    merged = {method: symmetrize(forward, reverse, SymmetrizeSettings(method=method)) for method in METHODS}
    return ", ".join(f"{method} {alignment_error_rate(links, gold):.1f}" for method, links in merged.items())


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", type=int, default=100_000, help="the most pairs to take from a corpus")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for side in ("source", "target"):
            write_lines(work / side, ["compile the kernels"])
        run_smtflow(work)
        for name, folder, language, parts in corpora(arguments.data):
            for side, code in (("source", "en"), ("target", language)):
                lines = chain.from_iterable(iter_lines(folder / part.format(code)) for part in parts)
                write_lines(work / side, islice(lines, arguments.pairs))
            gold = GoldLinks.from_lines(read_lines(folder / f"test.en-{language}.gold"))
            print(f"{name}, smtflow: {run_smtflow(work)}; AER {error_rates(work, gold)}", flush=True)
            if arguments.peers:
                cost = run_fast_align(work, arguments.peers / "fast_align")
                print(f"{name}, fast_align: {cost}; AER {error_rates(work, gold)}", flush=True)


if __name__ == "__main__":
    main()
