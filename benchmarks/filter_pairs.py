"""How many true and false pairs the pair-score filter keeps. False pairs are true ones, shifted by a line."""

from itertools import islice
from pathlib import Path

import numpy as np
from measure import parser

from smtflow.align.alignment import align_pairs
from smtflow.align.training import align_words, train_aligner
from smtflow.core.lines import iter_lines
from smtflow.core.text import Bitext
from smtflow.settings.prepare import USUAL_PAIR_SCORE
from smtflow.text.tokenizer import tokenize

CORPORA = {
    "Multi30k": ("multi30k/train.{}", "multi30k/val.{}", "multi30k/test_2016_flickr.{}", "de", "en"),
    "Hansards": ("hansards/train.{}.xz", "hansards/trial.{}", "hansards/test.{}", "en", "fr"),
}


def read(path: Path, languages: list[str], pairs: int | None = None) -> Bitext:
    return Bitext(*(tokenize(islice(iter_lines(str(path).format(each)), pairs)) for each in languages))


def show(title: str, good: np.ndarray, bad: np.ndarray, least_scores: list[float]) -> None:
    for least in least_scores:
        true, false = (f"{np.mean(scores >= least):.1%} of {len(scores):,}" for scores in (good, bad))
        print(f"{title}: {least} keeps {true} true and {false} false pairs", flush=True)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--dev", action="store_true", help="score the dev sets")
    options.add_argument("--pairs", type=int, nargs="+", default=[2000, 20000], help="to train on")
    options.add_argument("--scores", type=float, nargs="+", default=[USUAL_PAIR_SCORE])
    arguments = options.parse_args()
    for name, (train, dev, test, *languages) in CORPORA.items():
        true = read(arguments.data / (dev if arguments.dev else test), languages)
        false = Bitext(true.source, true.target.take(np.roll(np.arange(len(true)), 1)))
        for pairs in arguments.pairs:
            text = read(arguments.data / train, languages, pairs)
            aligner = train_aligner(text)
            good, bad = (align_pairs(aligner, each).scores for each in (true, false))
            show(f"{name}, trained on {pairs:,} other pairs", good, bad, arguments.scores)
            rows, shifted = np.arange(pairs), pairs // 5
            rows[:shifted] = np.roll(rows[:shifted], 1)
            own = align_words(Bitext(text.source, text.target.take(rows))).scores
            show(f"{name}, trained on these {pairs:,}", own[shifted:], own[:shifted], arguments.scores)


if __name__ == "__main__":
    main()
