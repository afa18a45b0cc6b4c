"""Decoding Moses's own Multi30k model, as whole processes on one thread: cost and mean model score.

Short sentences are the input's lines, and long ones are five of them joined. With `--peers`, moses2 decodes
the same with cube pruning at 400 pops. Further options, such as `--pops`, go to `smtflow decode`.
"""

import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import fmean

from measure import SMTFLOW, Cost, measure, parser

from smtflow.core.lines import read_lines, write_lines
from smtflow.core.nbest_format import read_nbest

JOINED = 5
CUBE_PRUNING = ("-threads", 1, "-search-algorithm", 1, "-cube-pruning-pop-limit", 400)


def run_ours(ini: Path, source: Path, size: int, limits: list[str]) -> tuple[Cost, float]:
    lists = source.with_name("lists")
    cost = measure(
        [*SMTFLOW, "decode", ini, "--threads", 1, "--nbest", size, "--nbest-file", lists, *limits], source
    )
    nbest = read_nbest(lists)
    return cost, nbest.scores[nbest.offsets[:-1]].mean()


def run_moses2(binary: Path, ini: Path, source: Path, size: int) -> tuple[Cost, float]:
    output = source.with_name("output")
    lists = ["-n-best-list", source.with_name("lists"), size, "distinct"] if size > 1 else []
    # It looks for the ini's files in the working folder.
    with chdir(ini.parent):
        cost = measure([binary, "-f", ini, *CUBE_PRUNING, "-output-hypo-score", *lists], source, output)
    return cost, fmean(float(line.split()[0]) for line in read_lines(output))


def main() -> None:
    options, limits = parser(__doc__).parse_known_args()
    ini = (options.data / "moses-multi30k/moses.ini").resolve()
    lines = read_lines(ini.with_name("input.de"))
    joined = [" ".join(lines[start : start + JOINED]) for start in range(0, len(lines), JOINED)]
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        write_lines(source, lines[:1])
        run_ours(ini, source, 2, limits)  # Compiles the kernels.
        for name, sentences in (("short", lines), ("long", joined)):
            write_lines(source, sentences)
            for size in (1, 100):
                ours, score = run_ours(ini, source, size, limits)
                print(f"{name}, {size}-best, smtflow: {ours}, score {score:.4f}", flush=True)
                if options.peers:
                    theirs, score = run_moses2(options.peers.resolve() / "moses2", ini, source, size)
                    ratio = theirs.cpu_seconds / ours.cpu_seconds
                    print(
                        f"{name}, {size}-best, moses2:  {theirs}, score {score:.4f}; {ratio:.1f} times ours"
                    )


if __name__ == "__main__":
    main()
