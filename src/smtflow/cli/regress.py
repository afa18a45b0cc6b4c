"""`smtflow regress`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Input, Output, Threads
from smtflow.core.errors import InputError
from smtflow.core.lines import iter_lines, write_lines
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.regress import GraphSettings, RegressionSettings

if TYPE_CHECKING:
    from smtflow.core.text import Bitext
    from smtflow.regress.translator import RegressionTranslator

Use = Literal["table", "graph", "ngrams", "phrases", "links"]


def _read_pairs(paths: tuple[Path, Path]) -> "Bitext":
    from smtflow.align.files import read_bitext

    pairs = read_bitext(*paths)
    if not (pairs.source.sentences.lengths * pairs.target.sentences.lengths).any():
        raise InputError("there is no sentence pair here. Give tokenised parallel text.", paths[0])
    return pairs


def _train(
    train: tuple[Path, Path],
    dev: tuple[Path, Path] | None,
    settings: RegressionSettings,
    search: GraphSettings,
    threads: int | None,
) -> "RegressionTranslator":
    from smtflow.lm.kneser_ney import train_lm
    from smtflow.regress.model import RegressionModel
    from smtflow.regress.reference_set import ReferenceSet
    from smtflow.regress.translator import RegressionTranslator, tune_translator

    pairs, dev_pairs = _read_pairs(train), dev and _read_pairs(dev)
    language_model = train_lm(pairs.target, LanguageModelSettings(), threads)
    translator = RegressionTranslator(RegressionModel.build(pairs, settings, threads), language_model, search)
    if not dev_pairs:
        return translator
    references = [dev_pairs.target.lines()]
    return tune_translator(
        translator, ReferenceSet(dev_pairs.source, references, references), threads=threads
    )[0]


def _apply(
    translator: "RegressionTranslator",
    use: Literal["table", "graph", "ngrams", "phrases"],
    source: Path,
    output: Path,
    nbest_file: Path | None,
    threads: int | None,
) -> None:
    from smtflow.core.nbest_format import nbest_lines
    from smtflow.core.text import Text
    from smtflow.phrases.moses_format import write_phrase_table
    from smtflow.regress.prediction import predict
    from smtflow.regress.table import phrase_table

    predictions = predict(translator.model, Text.from_lines(iter_lines(source)), threads)
    if use == "ngrams":
        rows = predictions.above(translator.threshold)
        rounded = ({ngram: round(count, 3) for ngram, count in row.items()} for row in rows)
        write_lines(output, (json.dumps(row, ensure_ascii=False) for row in rounded))
    elif use == "phrases":
        write_phrase_table(phrase_table(predictions), output, threads=threads)
    else:
        nbest = translator.decode(predictions, use, threads)
        if nbest_file:
            write_lines(nbest_file, nbest_lines(nbest))
        write_lines(output, nbest.first())


def command(
    model: Path,
    /,
    *,
    train: tuple[Path, Path] | None = None,
    dev: tuple[Path, Path] | None = None,
    use: Use | None = None,
    source: Input = STANDARD_STREAM,
    translations: Path | None = None,
    output: Output = STANDARD_STREAM,
    nbest_file: Path | None = None,
    settings: Annotated[RegressionSettings, FLATTEN] = RegressionSettings(),
    search: Annotated[GraphSettings, FLATTEN] = GraphSettings(),
    threads: Threads = None,
) -> None:
    """Translate tokenised text by regression from source n-grams to target n-grams (RegMT).

    With --train, store a model. Without, apply it to the input.

    Parameters
    ----------
    model
        The model's folder: written when training, read otherwise.
    train
        Two files: tokenised source text and its translation.
    dev
        Two such files, on which the strength, the threshold and the decoding weights are chosen.
    use
        What to write: translations decoded with a phrase table (table, the default) or from the graph of
        predicted n-grams (graph); those n-grams, as JSON Lines (ngrams); the table in Moses's format
        (phrases); or word links (links).
    translations
        For --use links: the tokenised translation of the input.
    nbest_file
        For --use table or graph: also write the n-best lists here.
    """
    from smtflow.align.files import read_bitext, write_links
    from smtflow.core.model_files import load_model, save_model
    from smtflow.regress.links import regression_links
    from smtflow.regress.translator import RegressionTranslator

    if train:
        if use or translations or nbest_file or {source, output} != {STANDARD_STREAM}:
            raise InputError("--train only stores a model. Apply it in a second command, without --train.")
        if settings.solver == "ridge" and settings.step != RegressionSettings().step:
            raise InputError("ridge takes no steps. Drop --step, or use --solver stagewise.")
        save_model(_train(train, dev, settings, search, threads), model)
        return
    if dev or (settings, search) != (RegressionSettings(), GraphSettings()):
        raise InputError("a trained model keeps its own settings. Drop them, or give --train.")
    if (use == "links") != (translations is not None):
        raise InputError("--use links and --translations go together. Give both or neither.")
    if nbest_file and use not in (None, "table", "graph"):
        raise InputError(f"--use {use} makes no n-best lists. Drop --nbest-file.")
    translator = load_model(RegressionTranslator, model)
    if use == "links":
        assert translations is not None
        write_links(output, regression_links(translator.model, read_bitext(source, translations), threads))
    else:
        _apply(translator, use or "table", source, output, nbest_file, threads)
