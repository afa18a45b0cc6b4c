"""`smtflow prepare-corpus`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from smtflow.cli.entries import DEFAULT_ENCODING, two_files
from smtflow.cli.options import FLATTEN, Threads
from smtflow.core.errors import InputError
from smtflow.settings.prepare import PrepareSettings

_log = logging.getLogger(__name__)


def command(
    source: Path,
    target: Path,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    encoding: str = DEFAULT_ENCODING,
    hold_out_dev: bool = False,
    hold_out_test: bool = False,
    named_set: tuple[tuple[Path, Path], ...] = (),
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    settings: Annotated[PrepareSettings, FLATTEN] = PrepareSettings(),
    threads: Threads = None,
) -> None:
    """Tokenise, truecase and filter parallel text.

    Parameters
    ----------
    source
        Raw source text, a sentence a line.
    target
        Its translation, line for line.
    output
        The folder for train.source, train.target, dropped.tsv and preprocessor/.
    encoding
        The encoding of both files.
    hold_out_dev
        Also write dev.source and dev.target, raw, and keep them out of the training text.
    hold_out_test
        The same for test.source and test.target.
    named_set
        The source and the reference of a dev or test set, for --drop-overlap. Repeat it for each set.
    seed
        Decides which pairs are held out.
    """
    from smtflow.core.lines import write_lines
    from smtflow.core.model_files import save_model
    from smtflow.corpus.prepare import prepare_corpus
    from smtflow.corpus.reading import read_pairs, read_test_set

    if settings.drop_overlap != bool(named_set):
        raise InputError("--drop-overlap and --named-set SOURCE REFERENCE go together. Give both or neither.")
    corpus = prepare_corpus(
        read_pairs(two_files(source, target, encoding), "", ""),
        settings,
        hold_out_dev=hold_out_dev,
        hold_out_test=hold_out_test,
        named_sets=[read_test_set(two_files(*paths, encoding), "", "") for paths in named_set],
        seed=seed,
        threads=threads,
    )
    write_lines(output / "train.source", corpus.train.source.lines())
    write_lines(output / "train.target", corpus.train.target.lines())
    for name, held_out in (("dev", corpus.dev), ("test", corpus.test)):
        if held_out:
            write_lines(output / f"{name}.source", held_out.source)
            write_lines(output / f"{name}.target", held_out.references[0])
    corpus.dropped.save(output / "dropped.tsv")
    save_model(corpus.preprocessor, output / "preprocessor")
    _log.info("kept %s pairs; dropped: %s", f"{len(corpus.train):,}", corpus.dropped)
