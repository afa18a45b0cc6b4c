"""Our scores against WMT22's official ones, and the speed of BLEU statistics against sacrebleu's."""

import csv
import sys
import time
from pathlib import Path

from measure import parser
from sacrebleu.metrics import BLEU

from smtflow.core.lines import read_lines
from smtflow.core.nbest_format import read_nbest
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.score import Scorer

PEER_SENTENCES = 100


def check_official_scores(folder: Path) -> None:
    with (folder / "official-metrics.tsv").open() as table:
        official = {
            (r["system"], r["metric"]): float(r["score"]) for r in csv.DictReader(table, delimiter="\t")
        }
    errors = []
    for name, letters in ("A", "A"), ("B", "B"), ("all", "AB"):
        scorer = Scorer([read_lines(folder / f"ref.{letter}.en") for letter in letters])
        for system in sorted({system for system, _ in official}):
            scores = scorer(read_lines(folder / f"hyp.{system}.en"))
            errors.append(abs(scores.bleu - official[system, f"bleu-{name}"]))
            errors.append(abs(scores.chrf - official[system, f"chrf-{name}"]))
    print(f"WMT22 de-en: {len(errors)} official scores, largest difference {max(errors):.1e}")
    if max(errors) > 1e-6:
        sys.exit("the scores differ from the official ones")


def time_statistics(folder: Path) -> None:
    nbest, reference = read_nbest(folder / "100best.xz"), read_lines(folder / "reference.en")
    candidates = nbest.candidates.lines()
    Bleu().statistics(candidates[:1], nbest.offsets[:2].clip(max=1), [reference[:1]])
    start = time.process_time()
    statistics = Bleu().statistics(candidates, nbest.offsets, [reference], threads=1)
    print(f"smtflow: {len(candidates) / (time.process_time() - start):,.0f} candidates a CPU second")

    count = nbest.offsets[PEER_SENTENCES]
    repeated = [reference[sentence] for sentence in nbest.sentence_of_each_candidate()[:count]]
    start = time.process_time()
    peer = BLEU(force=True).corpus_score(candidates[:count], [repeated])
    print(f"sacrebleu: {count / (time.process_time() - start):,.0f} candidates a CPU second")
    if statistics[:count].sum(axis=0).tolist() != [peer.sys_len, peer.ref_len, *peer.counts, *peer.totals]:
        sys.exit("the statistics differ from sacrebleu's")


def main() -> None:
    data = parser(__doc__).parse_args().data
    check_official_scores(data / "wmt22")
    time_statistics(data / "moses-multi30k")


if __name__ == "__main__":
    main()
