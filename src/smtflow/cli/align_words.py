"""`smtflow align-words`."""

from pathlib import Path
from typing import Annotated

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Output, Threads
from smtflow.settings.align import AlignSettings, SymmetrizeSettings


def command(
    source: Path,
    target: Path,
    /,
    *,
    output: Output = STANDARD_STREAM,
    forward: Path | None = None,
    reverse: Path | None = None,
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
    lexicon
        Also store the word translation probabilities in this folder, for `smtflow rerank`.
    """
    from smtflow.align.files import read_bitext, write_links
    from smtflow.align.lexicon import Lexicon
    from smtflow.align.symmetrize import symmetrize
    from smtflow.align.training import align_words
    from smtflow.core.model_files import save_model

    alignment = align_words(read_bitext(source, target), settings, threads)
    directions = alignment.forward, alignment.reverse
    if lexicon is not None:
        save_model(Lexicon.from_aligner(alignment.aligner), lexicon)
    del alignment  # The tables are most of the memory, and are done with.
    write_links(output, symmetrize(*directions, merging, threads))
    for path, links in zip((forward, reverse), directions, strict=True):
        if path is not None:
            write_links(path, links)
