"""`smtflow analogy`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Input, Output, Threads
from smtflow.core.lines import read_lines, write_lines
from smtflow.settings.analogy import AnalogySettings, MemorySettings, SolveSettings, Unit

command = App(name="analogy", help="Solve proportions, or learn from pairs by analogy.")
_log = logging.getLogger(__name__)


@command.command(sort_key=0)
def solve(
    a: str,
    b: str,
    c: str,
    /,
    *,
    pieces: Annotated[bool, Parameter(negative=())] = False,
    settings: Annotated[SolveSettings, FLATTEN] = SolveSettings(),
    threads: Threads = None,
) -> None:
    """Print the solutions of A : B :: C : ?, one a line, fewest pieces first.

    Parameters
    ----------
    pieces
        Follow each solution with a tab and its number of pieces.
    """
    from smtflow.analogy import proportions

    solutions = proportions.solve(a, b, c, settings)
    if not solutions:
        _log.info("%s : %s :: %s : ? has no solution", a, b, c)
    write_lines(STANDARD_STREAM, (f"{text}\t{count}" if pieces else text for text, count in solutions))


@command.command(sort_key=1)
def check(
    a: str, b: str, c: str, d: str, /, *, unit: Unit = SolveSettings().unit, threads: Threads = None
) -> None:
    """Print `yes`, a tab and the number of pieces if A : B :: C : D holds, and otherwise `no`.

    Parameters
    ----------
    unit
        The symbols of a term: its letters or its words.
    """
    from smtflow.analogy import proportions

    pieces = proportions.check(a, b, c, d, unit)
    write_lines(STANDARD_STREAM, ["no" if pieces is None else f"yes\t{pieces}"])


@command.command(sort_key=2)
def train(
    pairs: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    settings: Annotated[MemorySettings, FLATTEN] = MemorySettings(),
    threads: Threads = None,
) -> None:
    """Store and index pairs of an input and an output.

    Parameters
    ----------
    pairs
        Lines of an input, a tab and an output. More columns are allowed.
    output
        The model's folder.
    """
    from smtflow.analogy.memory import AnalogyMemory, read_pairs
    from smtflow.core.model_files import save_model

    memory = AnalogyMemory.build(read_pairs(pairs), settings)
    save_model(memory, output)
    _log.info("stored %d distinct pairs", len(memory))


@command.command(sort_key=3)
def apply(
    model: Path,
    /,
    *,
    source: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    nbest_file: Path | None = None,
    settings: Annotated[AnalogySettings, FLATTEN] = AnalogySettings(),
    threads: Threads = None,
) -> None:
    """Write each input line, a tab and its best answer, which is empty if analogy gives none.

    Parameters
    ----------
    model
        The folder that `smtflow analogy train` wrote.
    nbest_file
        Also write the lists of answers here, in Moses's format.
    """
    from smtflow.analogy.learner import answer
    from smtflow.analogy.memory import AnalogyMemory
    from smtflow.core.model_files import load_model
    from smtflow.core.nbest_format import nbest_lines

    memory, inputs = load_model(AnalogyMemory, model), read_lines(source)
    nbest = answer(memory, inputs, settings, threads)
    if nbest_file:
        write_lines(nbest_file, nbest_lines(nbest))
    write_lines(output, map("\t".join, zip(inputs, nbest.first(), strict=True)))
