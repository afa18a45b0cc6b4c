"""`smtflow align-words`."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.align import AlignSettings, SymmetrizeSettings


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
        Also write each pair's score. Sentences that do not translate each other get about 0 or less.
    save
        Store the trained aligner in this folder.
    aligner
        Use the aligner stored in this folder, and train none.
    lexicon
        Also store the word translation probabilities in this folder, for `smtflow rerank`.
    """
    from smtflow.align.aligner import Aligner
    from smtflow.align.alignment import WordAlignment, iter_alignments
    from smtflow.align.files import read_bitext
    from smtflow.align.lexicon import Lexicon
    from smtflow.align.training import train_aligner
    from smtflow.core.lines import open_output, put_lines
    from smtflow.core.model_files import load_model, save_model

    if aligner is not None and settings.model_fields_set:
        option = min(settings.model_fields_set).replace("_", "-")
        raise InputError(f"a stored aligner keeps the settings of its training. Leave out --{option}.")
    outputs: list[tuple[Path | None, Callable[[WordAlignment], Iterable[str]]]] = [
        (output, lambda part: part.links(merging, threads=1).lines()),
        (forward, lambda part: part.forward.lines()),
        (reverse, lambda part: part.reverse.lines()),
        (probabilities, lambda part: part.scored.lines()),
        (scores, lambda part: (f"{score:z.3f}" for score in part.scores.tolist())),
    ]
    paths = [path.resolve() for path, _ in outputs if path]
    if len(set(paths)) < len(paths):
        raise InputError(
            "two outputs have the same name. Give each its own file.", max(paths, key=paths.count)
        )

    bitext = read_bitext(source, target)
    with ExitStack() as files:
        # Opened first, so that a path that cannot be written does not cost a training.
        streams = [(files.enter_context(open_output(path)), lines) for path, lines in outputs if path]
        model = load_model(Aligner, aligner) if aligner else train_aligner(bitext, settings, threads)
        if save is not None:
            save_model(model, save)
        if lexicon is not None:
            save_model(Lexicon.from_aligner(model), lexicon)
        for part in iter_alignments(model, bitext, threads):
            for stream, lines in streams:
                put_lines(stream, lines(part))
