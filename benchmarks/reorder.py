"""The learnt reorderer: crossing links before and after, its speed, and with --bleu what it does to BLEU.

The model learns from all but a twentieth of train, held out in blocks of 50 pairs. BLEU is on dev, with the
first weights, a narrow search, and no class or operation model.
"""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import parser

from smtflow.align.training import align_words
from smtflow.core.annotated import Annotated
from smtflow.core.lines import read_parallel
from smtflow.core.links import Links
from smtflow.core.text import Bitext, Text
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.decode.models import Models
from smtflow.lm.kneser_ney import train_lm
from smtflow.metrics.bleu import Bleu
from smtflow.phrases.extract import extract_phrases
from smtflow.reorder.crossings import measure_order
from smtflow.reorder.learnt import LearntOrder, train_reorderer
from smtflow.reorder.order import permute, permute_links
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.phrases import PhraseSettings
from smtflow.settings.prepare import PrepareSettings
from smtflow.text.rendering import render

FILES = {
    "bible": ("train.{}.xz", "dev.{}"),
    "kyoto": ("train.{}.xz", "dev.{}"),
    "multi30k": ("train.{}", "val.{}"),
}
USUAL = "bible:en-hi bible:hi-en bible:en-tr bible:tr-en kyoto:ja-en multi30k:de-en multi30k:en-fr"


def described(links: Links) -> str:
    found = measure_order(links)
    return (
        f"crossing {found.crossing_share:.4f}, tau {found.kendall_tau:.3f}, jumps {found.fragmentation:.3f}"
    )


def reordered(model: LearntOrder, text: Text) -> Text:
    return permute(text, model.orders(Annotated(text), threads=1).best)


def run(data: Path, name: str, with_bleu: bool) -> None:
    corpus, languages = name.split(":")
    train, dev = (
        read_parallel([data / corpus / file.format(language) for language in languages.split("-")])
        for file in FILES[corpus]
    )
    prepared = prepare_corpus(Pairs.from_lines(*train), PrepareSettings())
    bitext, links = prepared.train, align_words(prepared.train, threads=1).links()
    source, rows = Annotated(bitext.source), np.arange(len(links))
    held, rest = rows[rows // 50 % 20 == 7], rows[rows // 50 % 20 != 7]
    start = time.process_time()
    model = train_reorderer(source.take(rest), links.take(rest), threads=1)
    trained = time.process_time()
    best = model.orders(source, threads=1).best
    rate = len(source) / (time.process_time() - trained)
    moved = permute_links(links, best)
    print(f"{name}: trained in {trained - start:.1f} CPU s; {rate:.0f} sentences a CPU s")
    for part, own in ("held out", held), ("train", rest):
        print(f"  {part}: {described(links.take(own))} -> {described(moved.take(own))}", flush=True)
    if not with_bleu:
        return

    language_model = train_lm(bitext.target, LanguageModelSettings())
    plain = prepared.preprocessor.prepare_source(dev[0])
    new, new_dev = Bitext(permute(bitext.source, best), bitext.target), reordered(model, plain)
    for system, text, own_links, inputs in (
        ("plain", bitext, links, plain),
        ("reordered", new, moved, new_dev),
        ("reordered and aligned again", new, align_words(new, threads=1).links(), new_dev),
    ):
        decoder = Models(extract_phrases(text, own_links, PhraseSettings(), 1), language_model).decoder()
        found = replace(decoder, settings=DecodeSettings(nbest=1, pops=100, beam=30)).decode(inputs, 1)
        counts = Bleu().statistics(render(prepared.preprocessor, dev[0], found), found.offsets, [dev[1]], 1)
        print(f"  {system}: BLEU {float(Bleu().score(counts.sum(axis=0))):.2f}", flush=True)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("pairs", nargs="*", default=USUAL.split(), help="such as bible:en-hi")
    options.add_argument("--bleu", action="store_true")
    arguments = options.parse_args()
    for pair in arguments.pairs:
        run(arguments.data, pair, arguments.bleu)
