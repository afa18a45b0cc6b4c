"""`smtflow segment`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Input, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.morph import CompoundSettings, LexiconSettings, TagHmmSettings

_BATCH_LINES = 20_000

command = App(name="segment", help="Split words into morphs, or compounds into words.")


@command.command
def train(
    words: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    method: Literal["lexicon", "hmm", "compounds"] = "lexicon",
    text: Annotated[bool, Parameter(negative=())] = False,
    lexicon: Annotated[LexiconSettings, FLATTEN] = LexiconSettings(),
    hmm: TagHmmSettings = TagHmmSettings(),
    compounds: CompoundSettings = CompoundSettings(),
    threads: Threads = None,
) -> None:
    """Learn a segmenter from a word list, with no labels.

    Parameters
    ----------
    words
        A word a line, perhaps with a count after a tab; - is standard input.
    output
        The model's folder.
    method
        A morph lexicon, the prefix-word-suffix HMM over letters, or compound splitting by frequency.
    text
        Read tokenised text, and count its words.
    """
    from smtflow.core.lines import iter_lines
    from smtflow.core.text import Text
    from smtflow.morph.compounds import train_compound_splitter
    from smtflow.morph.hmm import train_tag_hmm
    from smtflow.morph.lexicon_training import train_lexicon
    from smtflow.morph.stored import save_segmenter
    from smtflow.morph.words import count_words, read_word_counts

    for name, settings in ("lexicon", lexicon), ("hmm", hmm), ("compounds", compounds):
        if name != method and settings != type(settings)():
            raise InputError(f"an option is for --method {name}, but the method is {method}. Change one.")
    counts = count_words(Text.from_lines(iter_lines(words))) if text else read_word_counts(words)
    if method == "lexicon":
        save_segmenter(train_lexicon(counts, lexicon, threads), output)
    elif method == "hmm":
        save_segmenter(train_tag_hmm(counts, hmm, threads), output)
    else:
        save_segmenter(train_compound_splitter(counts, compounds, threads), output)


def _stream(input: Path, output: Path, rewrite: Callable[[list[str]], list[str]]) -> None:
    from smtflow.core.lines import open_output, put_lines
    from smtflow.core.streaming import iter_batches

    with open_output(output) as stream:
        for batch in iter_batches(input, _BATCH_LINES):
            put_lines(stream, rewrite(batch))
            stream.flush()


@command.command
def apply(
    model: Path,
    /,
    *,
    input: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    nbest: Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=10_000))] = None,
    text: Annotated[bool, Parameter(negative=())] = False,
    threads: Threads = None,
) -> None:
    """Segment a word a line, and print `word<TAB>morph morph`.

    Parameters
    ----------
    model
        The folder that `segment train` wrote.
    nbest
        Print up to this many lines for each word, best first, with the score after another tab.
    text
        Read tokenised text, and print it with marked morphs that `segment rejoin` puts together again.
    """
    from smtflow.core.text import Text
    from smtflow.morph.running_text import segment_text
    from smtflow.morph.stored import load_segmenter

    if text and nbest:
        raise InputError("--text prints only the best segmentation. Leave out --nbest or --text.")
    segmenter = load_segmenter(model)
    lines_read = 0

    def segment_words(lines: list[str]) -> list[str]:
        nonlocal lines_read
        words = []
        for line in lines:
            lines_read += 1
            word, _, rest = line.partition(" ")
            if rest and not rest.isdecimal():
                raise InputError(
                    "this is not one word. Give a word a line, or add --text.", input, lines_read
                )
            words.append(word)
        return [
            f"{word}\t{' '.join(morphs)}" + (f"\t{score:.4f}" if nbest else "") if word else ""
            for word, found in zip(words, segmenter.segment(words, nbest or 1, threads), strict=True)
            for morphs, score in found
        ]

    def segment_lines(lines: list[str]) -> list[str]:
        return segment_text(segmenter, Text.from_lines(lines), threads).lines()

    _stream(input, output, segment_lines if text else segment_words)


@command.command
def rejoin(
    *, input: Input = STANDARD_STREAM, output: Output = STANDARD_STREAM, threads: Threads = None
) -> None:
    """Undo `segment apply --text`."""
    from smtflow.morph.running_text import rejoin_line

    _stream(input, output, lambda lines: [rejoin_line(line) for line in lines])
