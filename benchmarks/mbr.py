"""Exact MBR over Moses's 100-best lists for Multi30k: pairs a second, against sacrebleu's sentence BLEU."""

import sys
import time

import numpy as np
from measure import SMTFLOW, measure, parser
from sacrebleu.metrics import BLEU

from smtflow.core.nbest import NBest
from smtflow.core.nbest_format import read_nbest
from smtflow.decide.mbr import select_mbr

SCALE = 1.0
PEER_SENTENCES = 10


def select_by_sacrebleu(nbest: NBest) -> list[int]:
    metric, candidates, chosen = BLEU(smooth_method="add-k"), nbest.candidates.lines(), []
    for start, size in zip(nbest.offsets, nbest.sizes, strict=False):
        lines, scores = candidates[start : start + size], nbest.scores[start : start + size]
        gains = np.array([[metric.corpus_score([h], [[r]]).score for r in lines] for h in lines])
        chosen.append(start + (gains @ np.exp(SCALE * (scores - scores.max()))).argmax())
    return chosen


def report(name: str, nbest: NBest, start: float) -> None:
    pairs, seconds = (nbest.sizes**2).sum(), time.process_time() - start
    print(f"{name}: {pairs:,} pairs in {seconds:.2f} CPU s, {pairs / seconds:,.0f} a second")


def main() -> None:
    path = parser(__doc__).parse_args().data / "moses-multi30k" / "100best.xz"
    nbest = read_nbest(path)
    sample = nbest.take(np.arange(PEER_SENTENCES))
    chosen = select_mbr(sample, sample.candidates.lines(), SCALE).tolist()

    start = time.process_time()
    select_mbr(nbest, nbest.candidates.lines(), SCALE, threads=1)
    report("smtflow", nbest, start)
    start = time.process_time()
    expected = select_by_sacrebleu(sample)
    report("sacrebleu", sample, start)
    if chosen != expected:
        sys.exit("the choices differ from those by sacrebleu")
    print("the whole command:", measure([*SMTFLOW, "mbr", path, "--scale", SCALE]))


if __name__ == "__main__":
    main()
