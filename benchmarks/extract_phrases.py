"""Phrase extraction from Moses's links for Multi30k: its cost, and its agreement with Moses's tables.

With --peers, Moses's own programs run on the same links. With --pruning, it measures that on Europarl.
"""

import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
import sacrebleu
from measure import SMTFLOW, measure, parser

from smtflow.align.training import align_words
from smtflow.core.lines import iter_lines, read_lines, read_parallel, write_lines
from smtflow.core.links import Links
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.decode.models import Models
from smtflow.lm.kneser_ney import train_lm
from smtflow.phrases.counts import count_phrases
from smtflow.phrases.extract import extract_phrases, score_phrases
from smtflow.phrases.moses_format import read_phrase_table
from smtflow.phrases.parts import save_parts
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.phrases import PhraseSettings
from smtflow.settings.prepare import PrepareSettings

# As `train-model.perl` calls them, but with no gzip between them, which would double their time.
MOSES = """
set -e; export LC_ALL=C; bin=$1; cd "$2"; exec 2> moses.log
"$bin/extract" en de links extract 7 orientation --model wbe-msd
for name in extract extract.inv extract.o; do sort -S 1G --parallel 1 -o $name $name; done
"$bin/score" extract lex.f2e half.f2e --GoodTuring
"$bin/score" extract.inv lex.e2f half.e2f --Inverse
sort -S 1G --parallel 1 -o half.e2f half.e2f
"$bin/consolidate" half.f2e half.e2f moses-table --GoodTuring half.f2e.coc
"$bin/lexical-reordering-score" extract.o 0.5 moses-reordering. --model "wbe msd wbe-msd-bidirectional-fe"
"""
EUROPARL_PAIRS = 100_000
# `max_singleton_length` and `max_translations`.
PRUNINGS = [("none", "none"), (4, 200), (3, 200), (2, 200), (1, 200), (3, 20)]
TOLERANCE = 1e-4
SCORES = ("p(f|e)", "lex(f|e)", "p(e|f)", "lex(e|f)")

Entries = dict[tuple[str, str], list[str]]


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of a second run, when the kernels are loaded."""
    work()
    start = time.process_time()
    work()
    return time.process_time() - start


def read_entries(path: Path, wanted: set[str]) -> Entries:
    """The entries whose source phrase is wanted, read without the code under test."""
    lines = (line.split(" ||| ") for line in iter_lines(path))
    return {(source, target): rest for source, target, *rest in lines if source in wanted}


def compare_numbers(ours: Entries, theirs: Entries, field: int, names: tuple[str, ...]) -> None:
    shared = [pair for pair in theirs if pair in ours]
    mine, other = (np.array([side[pair][field].split() for pair in shared], float) for side in (ours, theirs))
    for name, errors in zip(names, np.abs(mine / other - 1).T, strict=True):
        print(f"  {name}: {(errors < TOLERANCE).mean():.3%} agree; largest relative error {errors.max():.1e}")


def compare(folder: Path, table: Path, reordering: Path) -> None:
    # Moses's tables are filtered to the phrases of its input.
    sentences = [line.split() for line in iter_lines(folder / "input.de")]
    wanted = {
        " ".join(words[start:end])
        for words in sentences
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
    }
    ours, theirs = read_entries(table, wanted), read_entries(folder / "phrase-table.gz", wanted)
    shared = ours.keys() & theirs.keys()
    print(f"pairs for Moses's input: {len(ours)} ours, {len(theirs)} Moses's, {len(shared)} shared")
    compare_numbers(ours, theirs, 0, SCORES)
    compare_numbers(ours, theirs, 2, ("count(e)", "count(f)", "count(f, e)"))
    print(f"  links: {np.mean([ours[pair][1] == theirs[pair][1] for pair in shared]):.3%} agree")
    orientations = tuple(
        f"{kind} to {side}" for side in ("previous", "next") for kind in ("monotone", "swap", "discontinuous")
    )
    theirs = read_entries(folder / "reordering-table.gz", wanted)
    compare_numbers(read_entries(reordering, wanted), theirs, 0, orientations)


def write_word_tables(source: list[str], target: list[str], links: Links, folder: Path) -> None:
    """What Moses's scorer needs besides. A Perl script would make them; that is left out of its time."""
    counts: Counter[tuple[str, str]] = Counter()
    for f, e, linked in zip(map(str.split, source), map(str.split, target), links, strict=True):
        counts.update((f[i], e[j]) for i, j in linked.tolist())
        counts.update((f[i], "NULL") for i in set(range(len(f))) - set(linked[:, 0].tolist()))
        counts.update(("NULL", e[j]) for j in set(range(len(e))) - set(linked[:, 1].tolist()))
    for given, name in enumerate(("lex.f2e", "lex.e2f")):
        totals: Counter[str] = Counter()
        for pair, count in counts.items():
            totals[pair[given]] += count
        lines = (f"{p[1 - given]} {p[given]} {count / totals[p[given]]:.7f}" for p, count in counts.items())
        write_lines(folder / name, lines)


def multi30k(folder: Path, peers: Path | None, scratch: Path) -> None:
    names = ("de", "en", "links")
    source, target, link_lines = texts = read_parallel([folder / f"train.{name}.xz" for name in names])
    bitext, links = Bitext.from_lines(source, target), Links.from_lines(link_lines)
    for name, lines in zip(names, texts, strict=True):
        write_lines(scratch / name, lines)
    table, reordering = scratch / "phrase-table", scratch / "reordering-table"
    command = [*SMTFLOW, "extract-phrases", *(scratch / name for name in names), "--threads", 1]
    measure([*command, "--max-length", 1])  # Compiles the kernels if need be.
    ours = measure([*command, "-o", table, "--reordering", reordering])
    in_process = cpu_seconds(lambda: extract_phrases(bitext, links, threads=1))
    print(f"the command, writing both tables: {ours}\nextract_phrases: {in_process:.2f} CPU s")
    if peers:
        write_word_tables(source, target, links, scratch)
        moses = measure(["bash", "-c", MOSES, "moses", peers.resolve(), scratch])
        print(f"Moses: {moses}; {moses.cpu_seconds / ours.cpu_seconds:.1f} times the command's CPU time")
        sizes = [len(read_lines(path)) for path in (table, scratch / "moses-table")]
        print("pairs in all: {} ours, {} Moses's".format(*sizes))
    compare(folder, table, reordering)
    moses_tables = folder / "phrase-table.gz", folder / "reordering-table.gz"
    print(f"reading Moses's two tables: {cpu_seconds(lambda: read_phrase_table(*moses_tables)):.2f} CPU s")


def pruning(folder: Path, scratch: Path) -> None:
    """Dev BLEU with the default weights, untuned, and a narrow search."""
    raw = [list(islice(iter_lines(folder / f"train.{side}.xz"), EUROPARL_PAIRS)) for side in ("fr", "en")]
    corpus = prepare_corpus(Pairs.from_lines(*raw), PrepareSettings())
    links, language_model = (
        align_words(corpus.train).links(),
        train_lm(corpus.train.target, LanguageModelSettings()),
    )
    dev, references = read_parallel([folder / "dev.fr", folder / "dev.en"])
    sources, narrow = corpus.preprocessor.prepare_source(dev), DecodeSettings(nbest=1, pops=100, beam=30)
    batches = list(count_phrases(corpus.train, links))
    for length, translations in PRUNINGS:
        settings = PhraseSettings.model_validate(
            {"max_singleton_length": length, "max_translations": translations}
        )
        save_parts(score_phrases(corpus.train, batches, settings), scratch / "table")
        table = load_model(PhraseTable, scratch / "table")
        megabytes = sum(path.stat().st_size for path in (scratch / "table").iterdir()) / 2**20
        best = Models(table, language_model).decoder(settings=narrow).decode(sources).first()
        bleu = sacrebleu.corpus_bleu(corpus.preprocessor.restore(best, dev), [references]).score
        print(
            f"singletons up to {length} words, {translations} translations: "
            f"{len(table):,} pairs, {megabytes:.0f} MB, dev BLEU {bleu:.2f}",
            flush=True,
        )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pruning", action="store_true", help="measure pruning instead")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.pruning:
            pruning(arguments.data / "europarl", Path(scratch))
        else:
            multi30k(arguments.data / "moses-multi30k", arguments.peers, Path(scratch))


if __name__ == "__main__":
    main()
