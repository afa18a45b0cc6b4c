"""`smtflow transliterate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Input, Output, Threads
from smtflow.settings.translit import AnswerSettings, JointSettings

Pairs = Annotated[Path, Parameter(allow_leading_hyphen=True)]

command = App(name="transliterate", help="Learn to write words in another script, or as sounds.")


@command.command
def train(
    pairs: Pairs,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    settings: Annotated[JointSettings, FLATTEN] = JointSettings(),
    threads: Threads = None,
) -> None:
    """Train a joint n-gram model on pairs of words.

    Parameters
    ----------
    pairs
        A word, a tab and its transliteration on each line; further columns are ignored.
    output
        The model's folder.
    """
    from smtflow.core.model_files import save_model
    from smtflow.translit.joint import train_joint
    from smtflow.translit.pairs import read_pairs

    save_model(train_joint(read_pairs(pairs), settings, threads), output)


@command.command
def apply(
    model: Path,
    /,
    *,
    source: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    settings: Annotated[AnswerSettings, FLATTEN] = AnswerSettings(),
    scores: bool = False,
    threads: Threads = None,
) -> None:
    """Read a word a line, and write it with a tab and each answer, best first.

    Parameters
    ----------
    model
        The folder that `train` wrote.
    scores
        Add each answer's log score as a third column.
    """
    from smtflow.core.lines import write_lines
    from smtflow.core.model_files import load_model
    from smtflow.translit.joint import JointModel
    from smtflow.translit.pairs import answer_lines, read_words

    loaded, words = load_model(JointModel, model), read_words(source)
    write_lines(output, answer_lines(words, loaded.transliterate(words, settings, threads), scores))
