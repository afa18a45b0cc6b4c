"""`smtflow align-words`."""

import logging
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.align import AlignSettings, SymmetrizeSettings

_log = logging.getLogger(__name__)


def _check_outputs(paths: Iterable[Path | None]) -> None:
    named = [path.resolve() for path in paths if path]
    if len(set(named)) < len(named):
        raise InputError(
            "two outputs have the same name. Give each its own file.", max(named, key=named.count)
        )


def command(
    source: Path,
    target: Path,
    /,
    *,
    output: Output = STANDARD_STREAM,
    forward: Path | None = None,
    reverse: Path | None = None,
    probabilities: Path | None = None,
    scores: Path | None = None,
    save: Path | None = None,
    aligner: Path | None = None,
    lexicon: Path | None = None,
    gold: Path | None = None,
    draw: Annotated[tuple[int, ...], Parameter(consume_multiple=True)] = (),
    svg: Path | None = None,
    settings: Annotated[AlignSettings, FLATTEN] = AlignSettings(),
    merging: Annotated[SymmetrizeSettings, FLATTEN] = SymmetrizeSettings(),
    threads: Threads = None,
) -> None:
    """Align the words of tokenised parallel text, and write a line of `i-j` links for each pair.

    Parameters
    ----------
    source
        Tokenised source text, one sentence a line.
    target
        Its translation, line for line.
    forward
        Also write the links in which each target word has at most one source word.
    reverse
        Also write the links in which each source word has at most one target word, also as source-target.
    probabilities
        Also write every plausible link with its probability, as `i-j:0.93`.
    scores
        Also write each pair's score. New pairs that are not translations get about 0 or less.
    save
        Store the trained aligner in this folder.
    aligner
        Use the aligner stored in this folder, and train none.
    lexicon
        Also store the word translation probabilities in this folder, for `smtflow rerank`.
    gold
        Gold links for the first pairs, sure as `i-j` and possible as `i?j`. Logs AER, precision and recall.
    draw
        Draw the matrices of these lines, counted from 1. Links are then written only if -o names a file.
    svg
        Draw them in this SVG file, and not on standard output.
    """
    from smtflow.align.aligner import Aligner
    from smtflow.align.alignment import Batch, align_pairs, map_batches
    from smtflow.align.drawing import LEGEND, Matrix, draw_svg, draw_text
    from smtflow.align.error_rate import score_links
    from smtflow.align.files import read_bitext
    from smtflow.align.given_links import read_gold
    from smtflow.align.lexicon import Lexicon
    from smtflow.align.training import train_aligner
    from smtflow.core.lines import open_output, put_lines
    from smtflow.core.model_files import load_model, save_model

    if aligner is not None and settings.model_fields_set:
        option = min(settings.model_fields_set).replace("_", "-")
        raise InputError(f"a stored aligner keeps the settings of its training. Leave out --{option}.")
    if svg and not draw:
        raise InputError("--svg needs pairs to draw. Name their lines, as in --draw 1 7.")
    outputs: list[tuple[Path | None, Callable[[Batch], list[str]]]] = [
        (None if draw and output == STANDARD_STREAM else output, lambda part: part.links(merging).lines()),
        (forward, lambda part: part.directions()[0].lines()),
        (reverse, lambda part: part.directions()[1].lines()),
        (probabilities, lambda part: part.scored().lines()),
        (scores, lambda part: [f"{score:z.3f}" for score in part.scores().tolist()]),
    ]
    picture = (svg or STANDARD_STREAM) if draw else None
    _check_outputs([picture, *(path for path, _ in outputs)])

    bitext = read_bitext(source, target, threads)
    gold_links = read_gold(gold, bitext) if gold else None
    for line in draw:
        if not 1 <= line <= len(bitext):
            raise InputError(f"there is no line {line} to draw. Choose from 1 to {len(bitext)}.", source)
    with ExitStack() as files:
        # Opened first, so that a path that cannot be written does not cost a training.
        streams = [(files.enter_context(open_output(path)), lines) for path, lines in outputs if path]
        canvas = files.enter_context(open_output(picture)) if picture else None
        model = load_model(Aligner, aligner) if aligner else train_aligner(bitext, settings, threads)
        if save is not None:
            save_model(model, save)
        if lexicon is not None:
            save_model(Lexicon.from_aligner(model), lexicon)
        if streams:
            parts = map_batches(lambda part: [lines(part) for _, lines in streams], model, bitext, threads)
            for part in parts:
                for (stream, _), written in zip(streams, part, strict=True):
                    put_lines(stream, written)
        if gold_links:
            first = align_pairs(model, bitext.slice(0, len(gold_links.sure)), threads)
            _log.info("%s", score_links(first.links(merging, threads), gold_links))
        if canvas:
            matrices = []
            for line in draw:
                pair = bitext.slice(line - 1, line)
                own = align_pairs(model, pair, 1)
                matrices.append(Matrix.of(pair, own.links(merging, 1), own.scored, title=f"line {line}"))
            text = (row for matrix in matrices for row in (*draw_text(matrix), ""))
            put_lines(canvas, draw_svg(matrices) if svg else [*text, LEGEND])
