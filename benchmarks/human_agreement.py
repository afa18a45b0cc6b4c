"""How BLEU, chrF and n-gram F1 agree with the WMT13 fr-en human judgements.

Systems: Pearson's r of the corpus score with the mean adequacy (`da`), and with expected wins (`rank`).
Segments: Pearson's r with adequacy, and Kendall's tau over the ranked pairs that the judge did not tie, in
which a tie of the metric counts as neither right nor wrong.
"""

from itertools import permutations
from pathlib import Path

import numpy as np
from measure import parser

from smtflow.core.lines import read_lines
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.chrf import Chrf
from smtflow.metrics.f1 import NgramF1, f1_of_sums
from smtflow.settings.f1 import F1Settings


def read_wins(path: Path, names: list[str]) -> np.ndarray:
    """[pairs, 3]: the line, the better system and the worse."""
    wins = []
    for line, _, *cells in map(str.split, read_lines(path)):
        ranks = [(names.index(name), int(rank)) for name, rank in (cell.split("=") for cell in cells)]
        wins += [(int(line), a, b) for (a, first), (b, second) in permutations(ranks, 2) if first < second]
    return np.array(wins)


def expected_wins(wins: np.ndarray, systems: np.ndarray) -> np.ndarray:
    counts = np.zeros((systems.max() + 1,) * 2)
    np.add.at(counts, (wins[:, 1], wins[:, 2]), 1)
    return (counts / np.maximum(counts + counts.T, 1)).sum(axis=1)[systems] / (len(systems) - 1)


def main() -> None:
    data = parser(__doc__).parse_args().data
    paths, reference = (
        sorted((data / "wmt13/systems").iterdir()),
        read_lines(data / "newstest/newstest2013.en"),
    )
    names = [path.name for path in paths]
    lines = [line for own in zip(*map(read_lines, paths), strict=True) for line in own]
    wins = read_wins(data / "wmt13/rank.fr-en.tsv", names)
    judged = [line.split() for line in read_lines(data / "wmt13/da.fr-en.tsv")]
    rows, systems = np.array([(int(line), names.index(name)) for name, line, _ in judged]).T
    adequacy = np.array([float(value) for *_, value in judged])
    rated, ranked = np.unique(systems), np.unique(wins[:, 1:])
    mean_adequacy = [adequacy[systems == system].mean() for system in rated]

    bleu, chrf = Bleu(), Chrf()
    metrics = {"BLEU": (bleu, bleu.score, bleu.sentence_scores), "chrF": (chrf, chrf.score, chrf.score)}
    metrics |= {f"F1, order {n}": (NgramF1(F1Settings(order=n)), f1_of_sums, f1_of_sums) for n in (1, 2, 4)}
    print(f"da: {len(judged)} segments of {len(rated)} systems; rank: {len(wins)} pairs of {len(ranked)}")
    print(f"{'':12}  system da  system rank  segment da  segment rank")
    for name, (metric, of_sums, of_sentences) in metrics.items():
        statistics = metric.statistics(lines, np.arange(len(reference) + 1) * len(names), [reference], 1)
        statistics = statistics.reshape(len(reference), len(names), -1)
        corpus, sentence = of_sums(statistics.sum(axis=0)), of_sentences(statistics)
        pairs = (
            (corpus[rated], mean_adequacy),
            (corpus[ranked], expected_wins(wins, ranked)),
            (sentence[rows, systems], adequacy),
        )
        tau = np.sign(sentence[wins[:, 0], wins[:, 1]] - sentence[wins[:, 0], wins[:, 2]]).mean()
        values = (*(np.corrcoef(*pair)[0, 1] for pair in pairs), tau)
        print(f"{name:12}" + "".join(f"{value:12.3f}" for value in values))


if __name__ == "__main__":
    main()
