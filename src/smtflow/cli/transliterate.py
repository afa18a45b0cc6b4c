"""`smtflow transliterate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Input, Output, Threads
from smtflow.settings.translit import (
    AnswerSettings,
    ChannelSettings,
    JointSettings,
    MiningSettings,
    NBestSettings,
)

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


@command.command
def mine(
    source: Path,
    target: Path,
    links: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Output = STANDARD_STREAM,
    settings: Annotated[MiningSettings, FLATTEN] = MiningSettings(),
    threads: Threads = None,
) -> None:
    """Find the linked words that are transliterations, with no labels, and write them as pairs for `train`.

    Parameters
    ----------
    source
        Tokenised source text, one sentence a line.
    target
        Its tokenised translation.
    links
        Each pair's word links, as `0-0 1-2`; - is standard input.
    """
    from smtflow.align.files import read_linked_bitext
    from smtflow.core.lines import write_lines
    from smtflow.translit.mining import mine_pairs

    bitext, word_links = read_linked_bitext(source, target, links)
    write_lines(output, map("\t".join, mine_pairs(bitext, word_links, settings, threads)))


@command.command
def channel(
    pairs: Pairs,
    /,
    *,
    output: Output = STANDARD_STREAM,
    links: Path | None = None,
    settings: Annotated[ChannelSettings, FLATTEN] = ChannelSettings(),
    threads: Threads = None,
) -> None:
    """Learn how sounds become those of another language, and write that in Carmel's format.

    Parameters
    ----------
    pairs
        Source sounds, target sounds and perhaps links on each line, with tabs between them.
    links
        A file for each pair's links.
    """
    from smtflow.core.lines import write_lines
    from smtflow.fst.carmel import write_carmel
    from smtflow.translit.cascade import read_sound_pairs, train_channel

    learnt = train_channel(read_sound_pairs(pairs), settings, threads)
    write_carmel(learnt.machine, output)
    if links:
        write_lines(links, (" ".join(map(str, row)) for row in learnt.links))


@command.command
def pronunciations(pairs: Pairs, /, *, output: Output = STANDARD_STREAM, threads: Threads = None) -> None:
    """Write a pronouncing dictionary as a machine in Carmel's format.

    Parameters
    ----------
    pairs
        A word, a tab and its sounds on each line.
    """
    from smtflow.fst.carmel import write_carmel
    from smtflow.translit.cascade import pronunciation_model
    from smtflow.translit.pairs import read_pairs

    write_carmel(pronunciation_model(read_pairs(pairs)), output)


@command.command
def cascade(
    machines: list[Path],
    /,
    *,
    source: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    settings: Annotated[NBestSettings, FLATTEN] = NBestSettings(),
    forward: bool = False,
    scores: bool = False,
    threads: Threads = None,
) -> None:
    """Read spaced symbols, and find the likeliest inputs from which a cascade makes them.

    Parameters
    ----------
    machines
        Files in Carmel's format, in the order that generates: words, pronunciations, channel.
    forward
        Feed the symbols to the first machine, and find the last one's outputs.
    scores
        Add each answer's log weight as a third column.
    """
    from smtflow.core.lines import write_lines
    from smtflow.fst.carmel import read_carmel
    from smtflow.fst.search import Cascade
    from smtflow.translit.pairs import Answer, answer_lines, read_words

    loaded, words = [read_carmel(path) for path in machines], read_words(source)
    search = Cascade(loaded if forward else [machine.inverted() for machine in reversed(loaded)])
    answers = [
        [Answer(" ".join(symbols), score) for symbols, score in found]
        for found in search.best_of_each([word.split() for word in words], settings.nbest, threads)
    ]
    write_lines(output, answer_lines(words, answers, scores))
