"""MBR on Multi30k: pairs a second against fastchrf and sacrebleu, then the linear method on long lists."""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import fastchrf
import numpy as np
from measure import SMTFLOW, measure, parser
from sacrebleu.metrics import BLEU

from smtflow.core.lines import read_lines
from smtflow.core.nbest import NBest
from smtflow.core.nbest_format import read_nbest
from smtflow.core.text import Text
from smtflow.decide.gains import built_in_gain
from smtflow.decide.mbr import MbrRule
from smtflow.decode.moses import load_moses
from smtflow.settings.mbr import MbrSettings

GAINS = ("bleu", "chrf", "edit")
SCALE = 1.0
PEER_SENTENCES = {"bleu": 3, "chrf": 50}
# Sentences for each length of list. The exact method, which the choices are checked against, sets the cost.
LONG_LISTS = {1000: 100, 10_000: 5}

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def choose(nbest: NBest, **settings: object) -> tuple[np.ndarray, float]:
    rule, lines = MbrRule.build(MbrSettings.model_validate(settings)), nbest.candidates.lines()
    return timed(lambda: rule.choose(nbest, lines, threads=1).rows)


def by_sacrebleu(lists: list[list[str]]) -> list:
    metric = BLEU(smooth_method="add-k")
    return [[[metric.corpus_score([h], [[r]]).score for r in lines] for h in lines] for lines in lists]


def by_fastchrf(lists: list[list[str]]) -> list:
    return fastchrf.pairwise_chrf(lists, lists)


def report(name: str, nbest: NBest, seconds: float) -> float:
    pairs = (nbest.sizes**2).sum()
    print(f"{name}: {pairs:,} pairs in {seconds:.2f} CPU s, {pairs / seconds:,.0f} a second")
    return pairs / seconds


def compare_with_peers(nbest: NBest) -> None:
    speeds = {}
    for gain in GAINS:
        choose(nbest.take(np.arange(1)), gain=gain, method="linear")
        speeds[gain] = report(f"smtflow, {gain}", nbest, choose(nbest, gain=gain, scale=SCALE)[1])
    for gain, name, peer in (("bleu", "sacrebleu", by_sacrebleu), ("chrf", "fastchrf", by_fastchrf)):
        sample = nbest.take(np.arange(PEER_SENTENCES[gain]))
        lines = sample.candidates.lines()
        expected, seconds = timed(
            partial(peer, [lines[start:end] for start, end in pairwise(sample.offsets)])
        )
        ratio = speeds[gain] / report(f"{name}, {gain}", sample, seconds)
        difference = max(
            np.abs(100 * np.concatenate(list(ours.against_all(np.arange(len(theirs))))) - theirs).max()
            for ours, theirs in zip(built_in_gain(gain)(lines, sample.offsets), expected, strict=True)
        )
        print(f"  smtflow is {ratio:.0f} times as fast; scores differ by at most {difference:.1e}")
        if difference > 1e-9:
            sys.exit(f"the scores differ from {name}'s")


def compare_methods(system: Path) -> None:
    decoder, sources = load_moses(system / "moses.ini"), read_lines(system / "input.de")
    for size, sentences in LONG_LISTS.items():
        decoder = replace(decoder, settings=decoder.settings.model_copy(update={"nbest": size}))
        nbest = decoder.decode(Text.from_lines(sources[:sentences]))
        print(f"{sentences} lists of {nbest.sizes.mean():,.0f} candidates on average:")
        for gain in GAINS:
            (exact, slow), (linear, fast) = (
                choose(nbest, gain=gain, method=way) for way in ("exact", "linear")
            )
            times = f"exact {1000 * slow / sentences:.0f}, linear {1000 * fast / sentences:.0f} CPU ms a list"
            print(f"  {gain}: {times}; the same choice for {(exact == linear).sum()}")


def main() -> None:
    system = parser(__doc__).parse_args().data / "moses-multi30k"
    compare_with_peers(read_nbest(system / "100best.xz"))
    print("the whole command:", measure([*SMTFLOW, "mbr", system / "100best.xz", "--scale", SCALE]))
    compare_methods(system)


if __name__ == "__main__":
    main()
