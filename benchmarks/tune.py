"""Tuning methods by seed on Multi30k: BLEU on dev and on pairs held out of training, and CPU seconds.

All methods fit one merged pool and choose from fixed lists. With --loop, each also tunes and decodes in full.
"""

import tempfile
import time
from contextlib import chdir
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from measure import measure, parser

from smtflow.align.training import align_words
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.nbest import Weights, weight_vector
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.decode.decoder import Decoder
from smtflow.decode.models import Models
from smtflow.lm.kneser_ney import train_lm
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.sums import MATCHES, REFERENCE_LENGTH, TOTALS
from smtflow.phrases.extract import extract_phrases
from smtflow.settings.config import AlignSettings, LanguageModelSettings, PhraseSettings, PrepareSettings
from smtflow.settings.tune import TuneSettings
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.rendering import render
from smtflow.tune.decoder import tune_decoder
from smtflow.tune.methods import OPTIMISERS, fit_step
from smtflow.tune.pool import Pool, PoolBuilder
from smtflow.tune.tuning import TuningResult

SEEDS = (1, 2, 3)
HELD_OUT = 3000
BLEU = Bleu()


@dataclass(frozen=True)
class Task:
    decoder: Decoder
    preprocessor: Preprocessor
    source: list[str]
    reference: list[str]

    def tune(self, settings: TuneSettings) -> TuningResult:
        sources = self.preprocessor.prepare_source(self.source)
        finish = partial(render, self.preprocessor, self.source)
        return tune_decoder(self.decoder, sources, [self.reference], finish, settings, threads=1)

    def pool(self, *rounds: Weights) -> tuple[Pool, np.ndarray]:
        """The merged lists that these weights decode, and the first weights as a vector."""
        builder, sources = PoolBuilder(), self.preprocessor.prepare_source(self.source)
        for weights in rounds:
            nbest = replace(self.decoder, weights=weights).decode(sources, 1)
            lines = render(self.preprocessor, self.source, nbest)
            pool = builder.add(nbest, BLEU.statistics(lines, nbest.offsets, [self.reference], 1))
        return pool, weight_vector(nbest.layout, rounds[0])


def train(folder: Path, languages: list[str]) -> tuple[Task, Task]:
    """An untuned system with the dev set, and with the held-out pairs."""
    sides = [read_lines(folder / f"train.{language}") for language in languages]
    order = np.random.default_rng(0).permutation(len(sides[0]))
    held, kept = ([[side[row] for row in rows] for side in sides] for rows in np.split(order, [HELD_OUT]))
    corpus = prepare_corpus(Pairs.from_lines(*kept), PrepareSettings())
    links = align_words(corpus.train, AlignSettings(), 1).links()
    table = extract_phrases(corpus.train, links, PhraseSettings(), 1)
    decoder = Models(table, train_lm(corpus.train.target, LanguageModelSettings())).decoder()
    dev = [read_lines(folder / f"val.{language}") for language in languages]
    return Task(decoder, corpus.preprocessor, *dev), Task(decoder, corpus.preprocessor, *held)


def bleu(pool: Pool, weights: np.ndarray) -> float:
    return float(BLEU.score(pool.best_statistics(pool.features @ weights)))


def report(name: str, runs: list[tuple[float, float, float]]) -> None:
    dev, held, seconds = np.transpose(runs)
    print(
        f"{name:14} dev {dev.mean():.2f} ± {dev.std(ddof=1):.2f}, "
        f"held out {held.mean():.2f} ± {held.std(ddof=1):.2f}, {seconds.mean():.2f} CPU s",
        flush=True,
    )


def write_for_moses(pool: Pool, initial: np.ndarray) -> None:
    """The files that Moses's extractor would write, with our statistics."""
    counts = np.stack((pool.statistics[:, MATCHES], pool.statistics[:, TOTALS]), axis=2)
    statistics = np.column_stack((counts.reshape(len(counts), -1), pool.statistics[:, REFERENCE_LENGTH]))
    names = " ".join(f"F_{column}" for column in range(len(initial)))
    for kind, rows, label in (("FEATURES", pool.features, names), ("SCORES", statistics, "BLEU")):
        with Path(kind).open("w") as file:
            for sentence, (start, end) in enumerate(pairwise(pool.offsets)):
                header = f"{kind}_TXT_BEGIN_0 {sentence} {end - start} {rows.shape[1]} {label}"
                np.savetxt(file, rows[start:end], "%g ", "", header=header, comments="")
                file.write(f"{kind}_TXT_END_0\n")
    limits = (np.zeros(len(initial)), np.ones(len(initial)))
    write_lines("init.opt", (" ".join(map(str, row)) for row in (initial, *limits)))


def time_moses(peers: Path, dev: Pool, held: Pool, initial: np.ndarray) -> None:
    """mert gets four starts, as ours has; the others run with their defaults."""
    files = ["--ffile", "FEATURES", "--scfile", "SCORES"]
    commands = {
        "mert": ["-d", len(initial), "-n", 3, "--ifile", "init.opt"],
        "kbmira": ["--dense-init", "init.opt", "-o", "weights.txt"],
    }
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_for_moses(dev, initial)
        for name, options in commands.items():
            runs = []
            for seed in SEEDS:
                cost = measure([peers / name, *files, *options, "-r", seed])
                weights = np.loadtxt("weights.txt", usecols=1 if name == "kbmira" else None)
                runs.append((bleu(dev, weights), bleu(held, weights), cost.cpu_seconds))
            report(f"Moses {name}", runs)
        print(
            "Moses pro, which only samples pairs:", measure([peers / "pro", *files, "-r", 1, "-o", "pairs"])
        )


def compare_on_pool(dev: Pool, held: Pool, initial: np.ndarray) -> None:
    print(f"{len(dev.features):,} candidates; untuned: {bleu(dev, initial):.2f}, {bleu(held, initial):.2f}")
    few = dev.take(np.arange(10))[0]
    for method in OPTIMISERS:
        fit_step(few, initial, TuneSettings(method=method), BLEU, 1)  # Loads the kernels.
        runs = []
        for seed in SEEDS:
            start = time.process_time()
            weights = initial + fit_step(dev, initial, TuneSettings(method=method, seed=seed), BLEU, 1)
            seconds = time.process_time() - start
            runs.append((bleu(dev, weights), bleu(held, weights), seconds))
        report(method, runs)


def compare_in_loop(dev: Task, held: Task) -> None:
    for method in OPTIMISERS:
        runs = []
        for seed in SEEDS:
            start = time.process_time()
            result = dev.tune(TuneSettings(method=method, seed=seed))
            seconds, best = time.process_time() - start, max(entry["bleu"] for entry in result.history)
            runs.append((best, bleu(*held.pool(result.weights)), seconds))
        report(method, runs)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--pair", default="de-en", help="the source and target languages")
    arguments.add_argument("--loop", action="store_true", help="also run whole tuning with each method")
    options = arguments.parse_args()
    dev, held = train(options.data / "multi30k", options.pair.split("-"))
    result = dev.tune(TuneSettings())
    pool, initial = dev.pool(*(entry["weights"] for entry in result.history))
    held_pool = held.pool(result.weights)[0]
    compare_on_pool(pool, held_pool, initial)
    if options.peers:
        time_moses(options.peers.resolve(), pool, held_pool, initial)
    if options.loop:
        print("whole tuning:")
        compare_in_loop(dev, held)


if __name__ == "__main__":
    main()
