"""System combination on WMT13 fr-en (19 systems) and WMT22 de-en (9), learning on the first 1,000 lines."""

import tempfile
from pathlib import Path

import numpy as np
from measure import SMTFLOW, measure, parser

from smtflow.core.lines import read_lines, write_lines
from smtflow.metrics.bootstrap import Bootstrap, Estimate
from smtflow.metrics.score import Scorer

KNOWN = 1000
WAYS = ("consensus", "whole", "merged", "lm", "regression", "both")


def compare(title: str, systems: list[Path], reference: Path, ways: dict[str, list], folder: Path) -> None:
    """`ways` has the options of each run beyond its reference; `consensus` gets none."""
    lines, known, output = read_lines(reference), folder / "known.txt", folder / "combined.txt"
    write_lines(known, lines[:KNOWN])
    scorer, bootstrap = Scorer([lines[KNOWN:]]), Bootstrap(len(lines) - KNOWN)

    def estimates(path: Path) -> dict[str, Estimate]:
        statistics = scorer.measure(read_lines(path)[KNOWN:])[1]
        return {name: bootstrap.estimate(name, np.array(rows)) for name, rows in statistics.items()}

    scored = {path.name: estimates(path) for path in systems}
    name, best = max(scored.items(), key=lambda item: item[1]["bleu"].score)
    print(f"{title}: the best system is {name}, BLEU {best['bleu'].score:.2f}, chrF {best['chrf'].score:.2f}")
    for way, options in ways.items():
        learning = [] if way == "consensus" else ["--reference", known]
        cost = measure([*SMTFLOW, "combine", *systems, "-o", output, "--threads", 1, *learning, *options])
        found = estimates(output)
        versus = found["bleu"].against(best["bleu"])
        print(
            f"  {way:10} BLEU {found['bleu'].score:.2f} ({versus.gain:+.2f}, {versus.low:+.2f} to "
            f"{versus.high:+.2f}, p = {versus.p_value:.3f}), chrF {found['chrf'].score:.2f}; {cost}",
            flush=True,
        )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    options.add_argument("--sets", nargs="+", choices=("wmt13", "wmt22"), default=("wmt13", "wmt22"))
    arguments = options.parse_args()
    data, news = arguments.data, arguments.data / "newstest"
    corpus = [data / "europarl" / f"train.{language}.xz" for language in ("fr", "en")]
    lm, regression = ["--lm-text", corpus[1]], ["--source", news / "newstest2013.fr", "--corpus", *corpus]
    extras = dict(zip(WAYS, ([], ["--no-merge"], [], lm, regression, lm + regression), strict=True))
    ways = {way: extras[way] for way in arguments.ways}
    with tempfile.TemporaryDirectory() as folder:
        if "wmt13" in arguments.sets:
            systems = sorted((data / "wmt13" / "systems").iterdir())
            compare("WMT13", systems, news / "newstest2013.en", ways, Path(folder))
        if "wmt22" in arguments.sets:
            systems = sorted((data / "wmt22").glob("hyp.*"))
            plain = {way: own for way, own in ways.items() if way in WAYS[:3]}
            for letter in "AB":
                reference = data / "wmt22" / f"ref.{letter}.en"
                compare(f"WMT22, reference {letter}", systems, reference, plain, Path(folder))


if __name__ == "__main__":
    main()
