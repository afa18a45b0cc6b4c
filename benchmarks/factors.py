"""Factored translation against the plain system, on Bible en-tr: scores, time, and new inflected forms.

Both systems are tuned on dev, and also scored on blocks of verses held out of train. A new form is a word
that a path composed for one source word, that is in the reference, and that is in no training pair with
that source word. Search is as narrow as in tuning.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import yaml
from measure import parser

from smtflow.align.training import align_words
from smtflow.core.annotated import Annotated
from smtflow.core.lines import read_parallel
from smtflow.core.nbest import COMPOSED, NBest
from smtflow.core.text import Bitext, Text
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.decode.decoder import Decoder
from smtflow.decode.factored.model import train_factored
from smtflow.decode.factored.tables import factor_of
from smtflow.decode.models import Models
from smtflow.factors.annotator import train_annotator
from smtflow.lm.class_model import train_class_model
from smtflow.lm.kneser_ney import train_lm
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.bootstrap import Bootstrap
from smtflow.metrics.chrf import Chrf
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.operations import train_operation_model
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.factors import WORD, FactorSettings
from smtflow.settings.lm import ClassModelSettings, LanguageModelSettings, OperationModelSettings
from smtflow.settings.prepare import PrepareSettings
from smtflow.settings.tune import TuneSettings
from smtflow.text.rendering import render
from smtflow.tune.decoder import tune_decoder

BLOCK_VERSES, HELD_EVERY, HELD_BLOCK = 50, 20, 7
NARROW = DecodeSettings(nbest=1, pops=100, beam=25)


def new_forms(nbest: NBest, sources: Text, references: Text, train: Bitext) -> Iterator[tuple[str, str]]:
    def pairs_with(side: Text, word: str) -> np.ndarray:
        places = np.flatnonzero(side.sentences.values == side.vocab.encode([word])[0][0])
        return np.searchsorted(side.sentences.offsets, places, side="right")

    rows = zip(sources.lines(), nbest.first(), references.lines(), nbest.derivations, strict=True)
    for source, output, reference, derivation in rows:
        done = 0
        for start, end, length, entry in derivation.tolist():
            word, forms = source.split()[start], output.split()[done : done + length]
            done += length
            if entry == COMPOSED and end == start + 1:
                for form in (form for form in forms if form in reference.split()):
                    if not np.isin(pairs_with(train.source, word), pairs_with(train.target, form)).any():
                        yield word, form


def with_factors(
    train: Bitext, source: Annotated, target: Annotated, settings: FactorSettings
) -> tuple[Decoder, Decoder]:
    """The plain system and the factored one."""
    lm, class_lm = train_lm(train.target, LanguageModelSettings(), 1), ClassModelSettings()
    classes = train_class_model(train.target, class_lm, 1)

    def aligned_on(source_factor: str, target_factor: str) -> tuple:
        sides = Bitext(factor_of(source, source_factor), factor_of(target, target_factor))
        links = align_words(sides, threads=1).links()
        operations = train_operation_model(train, links, OperationModelSettings(), 1)
        table = extract_phrases(train, links, threads=1)
        return links, Models(table, lm, classes, operation_model=operations).decoder()

    links, plain = aligned_on(WORD, WORD)
    align, base = (settings.align.source, settings.align.target), plain
    if align != (WORD, WORD):
        links, base = aligned_on(*align)
    start = time.process_time()
    model = train_factored(source, target, links, settings, 1)
    print(f"training the factored tables: {time.process_time() - start:.1f} CPU s")
    features = model.features()
    weights = model.rebalanced(base.weights) | {each.name: list(each.initial_weights) for each in features}
    return plain, replace(base, features=[*base.features, *features], weights=weights)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--factors", default="{}", help="the config's `factors`, as YAML")
    arguments = options.parse_args()
    settings, folder = FactorSettings(**yaml.safe_load(arguments.factors)), arguments.data / "bible"
    verses = read_parallel([folder / "train.en.xz", folder / "train.tr.xz"])
    kept, held = (
        [
            [v for n, v in enumerate(side) if (n // BLOCK_VERSES % HELD_EVERY == HELD_BLOCK) == is_held]
            for side in verses
        ]
        for is_held in (False, True)
    )
    sets = {"dev": read_parallel([folder / "dev.en", folder / "dev.tr"]), "held out": held}
    corpus = prepare_corpus(Pairs.from_lines(*kept), PrepareSettings())
    train, preprocessor, start = corpus.train, corpus.preprocessor, time.process_time()
    annotator = train_annotator(train.source, settings.needed("source"), "en", threads=1)
    source = annotator.annotate(train.source)
    target = train_annotator(train.target, settings.needed("target"), "tr", threads=1).annotate(train.target)
    print(f"annotating: {time.process_time() - start:.1f} CPU s")
    inputs = {name: annotator.annotate(preprocessor.prepare_source(raw)) for name, (raw, _) in sets.items()}

    plain = {}
    for system, decoder in zip(
        ("plain", "factored"), with_factors(train, source, target, settings), strict=True
    ):
        rendered = partial(render, preprocessor, sets["dev"][0])
        tuned = tune_decoder(
            decoder, inputs["dev"], [sets["dev"][1]], rendered, TuneSettings(seed=0), threads=1
        )
        decoder = replace(decoder, weights=tuned.weights, settings=NARROW)
        # Held-out verses come first, so that neither set is decoded from what the last call left behind.
        for name, (raw, references) in reversed(sets.items()):
            start = time.process_time()
            nbest = decoder.decode(inputs[name], 1)
            seconds, outputs = time.process_time() - start, render(preprocessor, raw, nbest)
            length = sum(map(len, outputs)) / sum(map(len, references))
            ratio = seconds / plain.setdefault(name, seconds)
            print(f"{system}, {name}: {seconds:.1f} CPU s ({ratio:.2f} x plain), length {length:.3f}")
            for key, metric in (("bleu", Bleu()), ("chrf", Chrf())):
                statistics = metric.statistics(outputs, nbest.offsets, [references], 1)
                estimate = Bootstrap(len(raw)).estimate(key, statistics)
                change = estimate.against(plain.setdefault((name, key), estimate))
                interval = f"[{change.low:+.2f}, {change.high:+.2f}]"
                print(f"  {key} {estimate.score:.2f}, {change.gain:+.2f} {interval}")
            found = list(new_forms(nbest, inputs[name].words, preprocessor.prepare_target(references), train))
            print(f"  {len(found)} new forms", *(f"{word} > {form}" for word, form in found[:8]), sep="; ")


if __name__ == "__main__":
    main()
