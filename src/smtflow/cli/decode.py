"""`smtflow decode`."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from smtflow.cli.options import FLATTEN, STANDARD_STREAM, Input, Output, Threads
from smtflow.core.errors import InputError
from smtflow.settings.decode import DecodeSettings

_AS_IN_THE_INI = DecodeSettings()


def command(
    moses_ini: Path,
    /,
    *,
    input_path: Input = STANDARD_STREAM,
    output: Output = STANDARD_STREAM,
    nbest_file: Path | None = None,
    search: Annotated[DecodeSettings, FLATTEN] = _AS_IN_THE_INI,
    threads: Threads = None,
) -> None:
    """Decode tokenised text with a Moses phrase-based model. Options override the limits in the ini.

    Parameters
    ----------
    moses_ini
        The model's moses.ini.
    nbest_file
        Also write n-best lists here, in Moses's format.
    """
    from smtflow.core.lines import open_output, put_lines
    from smtflow.core.nbest_format import nbest_lines
    from smtflow.core.streaming import iter_batches
    from smtflow.core.text import Text
    from smtflow.decode.decoder import BATCH_SENTENCES
    from smtflow.decode.moses import load_moses

    overrides = search.model_dump(exclude_unset=True)
    if nbest_file is None:
        if overrides.get("nbest", 1) > 1:
            raise InputError("--nbest has nowhere to write its lists. Add --nbest-file FILE.")
        overrides["nbest"] = 1
    decoder = load_moses(moses_ini)
    decoder = replace(decoder, settings=decoder.settings.model_copy(update=overrides))
    done = 0
    with ExitStack() as files:
        best = files.enter_context(open_output(output))
        lists = files.enter_context(open_output(nbest_file)) if nbest_file else None
        for batch in iter_batches(input_path, BATCH_SENTENCES):
            nbest = decoder.decode(Text.from_lines(batch), threads)
            put_lines(best, nbest.first())
            best.flush()
            if lists is not None:
                put_lines(lists, nbest_lines(nbest, done))
            done += len(batch)
