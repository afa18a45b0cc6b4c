"""`smtflow reorder`."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter, validators

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Input, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.reorder import MAX_ORDERS, ReorderSettings

if TYPE_CHECKING:
    from smtflow.core import annotated as sources

_BATCH_LINES = 5000

_Flag = Annotated[bool, Parameter(negative=())]
_Readable = Annotated[Path, Parameter(allow_leading_hyphen=True)]

command = App(name="reorder", help="Put source text into the target's word order.")


@command.command
def train(
    source: Path,
    links: _Readable,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    annotated: _Flag = False,
    settings: Annotated[ReorderSettings, FLATTEN] = ReorderSettings(),
    threads: Threads = None,
) -> None:
    """Learn the target's word order from word links.

    Parameters
    ----------
    source
        Tokenised source text, one sentence a line.
    links
        Each sentence's word links, as `0-0 1-2`; - is standard input.
    output
        The model's folder.
    annotated
        The source is CoNLL-U or word|lemma|tag text. The model then learns from its tags too, and needs them.
    """
    from smtflow.core import annotated as sources
    from smtflow.core.lines import read_lines, read_parallel
    from smtflow.core.links import Links
    from smtflow.core.model_files import save_model
    from smtflow.core.text import Text
    from smtflow.factors.files import read_annotated
    from smtflow.reorder.learnt import train_reorderer
    from smtflow.reorder.order import check_sources

    if annotated:
        text, link_lines = read_annotated(source), read_lines(links)
    else:
        lines, link_lines = read_parallel([source, links])
        text = sources.Annotated(Text.from_lines(lines))
    word_links = Links.from_lines(link_lines, links)
    check_sources(word_links, text.words.sentences, str(links))
    if not (word_links.lengths > 1).any():
        raise InputError("no sentence has two links, so there is no order to learn. Give more links.", links)
    save_model(train_reorderer(text, word_links, settings, threads), output)


def _batches(path: Path, annotated: bool) -> Iterator["sources.Annotated"]:
    import numpy as np

    from smtflow.core import annotated as sources
    from smtflow.core.parallel import chunks
    from smtflow.core.streaming import iter_batches
    from smtflow.core.text import Text
    from smtflow.factors.files import read_annotated

    if annotated:
        whole = read_annotated(path)
        return (whole.take(np.arange(*bounds)) for bounds in chunks(len(whole), _BATCH_LINES))
    return (sources.Annotated(Text.from_lines(lines)) for lines in iter_batches(path, _BATCH_LINES))


@command.command
def apply(
    model: Path,
    /,
    *,
    input: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    annotated: _Flag = False,
    nbest: Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=MAX_ORDERS))] = None,
    positions: _Flag = False,
    threads: Threads = None,
) -> None:
    """Reorder tokenised text, one sentence a line.

    Parameters
    ----------
    model
        The folder that `reorder train` wrote, or a file of rules.
    annotated
        The input is CoNLL-U or word|lemma|tag text, as it must be if the model needs tags or heads.
    nbest
        Print up to this many orders of each sentence, best first, as `number<TAB>score<TAB>words`.
    positions
        After a tab, print where each word stood before, counted from 0.
    """
    from smtflow.core.lines import open_output, put_lines
    from smtflow.core.model_files import load_model
    from smtflow.reorder.learnt import LearntOrder
    from smtflow.reorder.order import permute
    from smtflow.reorder.rules import read_rules

    reorderer = load_model(LearntOrder, model) if model.is_dir() else read_rules(model)
    if reorderer.needs and not annotated:
        needs = ", ".join(sorted(reorderer.needs))
        raise InputError(f"this needs {needs}. Give CoNLL-U or word|lemma|tag text, with --annotated.", model)
    done = 0
    with open_output(output) as stream:
        for source in _batches(input, annotated):
            orders = reorderer.orders(source, nbest or 1, threads=threads)
            rows = orders.sentence_of_each_order()
            columns = [permute(source.words.take(rows), orders.positions).lines()]
            if nbest:
                columns[:0] = [str(done + row) for row in rows], [f"{score:.4f}" for score in orders.scores]
            if positions:
                columns.append([" ".join(map(str, row)) for row in orders.positions.tolist()])
            put_lines(stream, map("\t".join, zip(*columns, strict=True)))
            stream.flush()
            done += len(source)


@command.command
def measure(
    links: _Readable = STANDARD_STREAM, /, *, positions: Path | None = None, threads: Threads = None
) -> None:
    """Print how much word links cross, and Kendall's tau.

    Parameters
    ----------
    links
        Each pair's word links, as `0-0 1-2`; - is standard input.
    positions
        What `reorder apply --positions` printed for the source. Adds a column for the new order.
    """
    from smtflow.core.lines import read_lines
    from smtflow.core.links import Links
    from smtflow.reorder.crossings import measure_order
    from smtflow.reorder.order import check_sources, permute_links, read_positions

    versions = [Links.from_lines(read_lines(links), links)]
    if positions:
        moved = read_positions(positions)
        check_sources(versions[0], moved, str(links))
        versions.append(permute_links(versions[0], moved))
    columns = [asdict(measure_order(version)) for version in versions]
    for name in columns[0]:
        print(name, *(f"{column[name]:.4f}" for column in columns), sep="\t")
