"""Reranking with and without the grammar feature, on the Bible from English.

The decoder is tuned and the rerankers are trained on dev. They are scored on blocks of verses held out of
train. The source is reordered as in a default run. Search is as narrow as in tuning.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from measure import parser

from smtflow.align.lexicon import Lexicon
from smtflow.align.training import align_words
from smtflow.analyse.analyser import Analyser
from smtflow.analyse.analyses import Analyses
from smtflow.core.annotated import Annotated
from smtflow.core.lines import read_parallel
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import NBest
from smtflow.core.text import Bitext, Text
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.decode.models import Models
from smtflow.lm.class_model import train_class_model
from smtflow.lm.kneser_ney import train_lm
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.bootstrap import Bootstrap
from smtflow.metrics.chrf import Chrf
from smtflow.neural.joint_models import train_joint_models
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.operations import train_operation_model
from smtflow.reorder.learnt import train_reorderer
from smtflow.reorder.order import permute_links
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.grammar.model import train_grammar
from smtflow.rerank.model_training import train_rerank_models
from smtflow.rerank.models import RerankModels
from smtflow.rerank.reranker import fit_reranker
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.lm import ClassModelSettings, LanguageModelSettings, OperationModelSettings
from smtflow.settings.order import OrderSettings
from smtflow.settings.prepare import PrepareSettings
from smtflow.settings.rerank import RerankSettings
from smtflow.settings.tune import TuneSettings
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.rendering import render
from smtflow.tune.decoder import tune_decoder

BLOCK_VERSES, HELD_EVERY, HELD_BLOCK = 50, 20, 7
NARROW = DecodeSettings(nbest=100, pops=100, beam=25)
Model = TypeVar("Model")
Verses = list[list[str]]


@dataclass(frozen=True)
class Baseline:
    """The lists of dev and of the held-out verses, with the default features but the neural ones."""

    train: Bitext
    links: Links
    preprocessor: Preprocessor
    table_links: Links
    lists: tuple[NBest, ...]
    sources: tuple[Text, ...]


def timed(activity: str, work: Callable[[], Model]) -> Model:
    start = time.process_time()
    result = work()
    print(f"{activity}: {time.process_time() - start:.1f} CPU s", flush=True)
    return result


def kept(kind: type[Model], folder: Path | None, make: Callable[[], Model]) -> Model:
    if folder is None:
        return make()
    if not folder.exists():
        save_model(make(), folder)
    return load_model(kind, folder)


def baseline(verses: Verses, sets: list[Verses]) -> Baseline:
    corpus = prepare_corpus(Pairs.from_lines(*verses), PrepareSettings())
    target, preprocessor = corpus.train.target, corpus.preprocessor
    alignment = align_words(corpus.train, threads=1)
    links = alignment.links()
    order = Analyser(learnt_order=train_reorderer(Annotated(corpus.train.source), links, OrderSettings(), 1))
    reordered, *inputs = (
        order.reordered(Analyses.of(text), None, 1)
        for text in (corpus.train.source, *(preprocessor.prepare_source(raw) for raw, _ in sets))
    )
    train, links = Bitext(reordered.inputs.words, target), permute_links(links, reordered.origin_rows)
    sources, table = tuple(each.inputs.words for each in inputs), extract_phrases(train, links, threads=1)
    decoder = Models(
        table,
        train_lm(target, LanguageModelSettings(), 1),
        train_class_model(target, ClassModelSettings(), 1),
        operation_model=train_operation_model(train, links, OperationModelSettings(), 1),
    ).decoder()
    rendered = partial(render, preprocessor, sets[0][0])
    tuned = tune_decoder(decoder, sources[0], [sets[0][1]], rendered, TuneSettings(seed=0), threads=1)
    decoder = replace(decoder, weights=tuned.weights, settings=NARROW)
    models = replace(
        train_rerank_models(target, ["coarse_lm"], 1), lexicon=Lexicon.from_aligner(alignment.aligner)
    )
    lists = tuple(add_features(decoder.decode(text, 1), text, models, threads=1) for text in sources)
    return Baseline(train, links, preprocessor, table.links, lists, sources)


def extended(base: Baseline, models: RerankModels) -> Baseline:
    settings = RerankSettings(features=("grammar",))
    lists = (
        add_features(nbest, text, models, settings, 1, table_links=base.table_links)
        for nbest, text in zip(base.lists, base.sources, strict=True)
    )
    return replace(base, lists=tuple(lists))


def with_neural(base: Baseline) -> Baseline:
    return extended(base, RerankModels(neural=train_joint_models(base.train, base.links, threads=1)))


def compare(systems: dict[str, Baseline], sets: list[Verses], goal: str) -> None:
    """Each against the one before it. All have the same candidates."""
    base, metrics = next(iter(systems.values())), {"bleu": Bleu(), "chrf": Chrf()}
    dev, held = (
        render(base.preprocessor, raw, nbest) for (raw, _), nbest in zip(sets, base.lists, strict=True)
    )
    statistics = metrics[goal].statistics(dev, base.lists[0].offsets, [sets[0][1]], 1)
    scores = {"decoder": base.lists[1].scores}
    for name, system in systems.items():
        reranker, _ = fit_reranker(system.lists[0], statistics, metrics[goal], threads=1)
        scores[name] = reranker.rescore(system.lists[1]).scores
    before, lists = {}, base.lists[1]
    for name, totals in scores.items():
        best = np.lexsort((-totals, lists.sentence_of_each_candidate()))[lists.offsets[:-1]]
        outputs, offsets = [held[row] for row in best], np.arange(len(best) + 1)
        print(f"{name}: length {sum(map(len, outputs)) / sum(map(len, sets[1][1])):.3f}")
        for key, metric in metrics.items():
            estimate = Bootstrap(len(best)).estimate(
                key, metric.statistics(outputs, offsets, [sets[1][1]], 1)
            )
            change, before[key] = estimate.against(before.get(key, estimate)), estimate
            print(f"  {key} {estimate.score:.2f}, {change.gain:+.2f} [{change.low:+.2f}, {change.high:+.2f}]")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--target", default="tr", help="the target language")
    options.add_argument("--neural", action="store_true", help="add the neural features before grammar")
    options.add_argument("--keep", type=Path, help="a folder in which the lists are kept for the next run")
    arguments = options.parse_args()
    folder, language = arguments.data / "bible", arguments.target
    verses = read_parallel([folder / "train.en.xz", folder / f"train.{language}.xz"])
    train, held = (
        [
            [v for n, v in enumerate(side) if (n // BLOCK_VERSES % HELD_EVERY == HELD_BLOCK) == is_held]
            for side in verses
        ]
        for is_held in (False, True)
    )
    sets = [read_parallel([folder / "dev.en", folder / f"dev.{language}"]), held]
    store = arguments.keep and arguments.keep / language
    base = timed(
        "baseline", lambda: kept(Baseline, store and store / "baseline", lambda: baseline(train, sets))
    )
    systems = {"reranked": base}
    if arguments.neural:
        base = timed(
            "neural", partial(kept, Baseline, store and store / "neural", partial(with_neural, base))
        )
        systems["with neural"] = base
    source, target = Annotated(base.train.source), base.train.target
    model = timed("training grammar", lambda: train_grammar(source, target, base.links, threads=1))
    activity = f"scoring {sum(map(len, base.lists))} lists"
    systems["with grammar"] = timed(activity, lambda: extended(base, RerankModels(grammar=model)))
    for goal in ("bleu", "chrf"):
        print(f"rerankers trained for {goal}")
        compare(systems, sets, goal)


if __name__ == "__main__":
    main()
