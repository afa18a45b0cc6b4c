"""`smtflow train-neural`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from smtflow.cli.options import FLATTEN, Threads
from smtflow.settings.neural import NeuralSettings


def command(
    source: Path,
    target: Path,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    settings: Annotated[NeuralSettings, FLATTEN] = NeuralSettings(),
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    threads: Threads = None,
) -> None:
    """Train the neural joint models, so that `smtflow rerank --joint-models` can judge any system's lists.

    Parameters
    ----------
    source
        Tokenised source text, one sentence a line.
    target
        Its translation, tokenised as the candidates will be.
    output
        The folder to store them in, with the word aligner that they need.
    seed
        Seeds the first weights and the order of training.
    """
    from smtflow.align.files import read_bitext
    from smtflow.core.errors import InputError
    from smtflow.core.model_files import save_model
    from smtflow.rerank.model_training import train_with_aligner

    bitext = read_bitext(source, target)
    if not (bitext.source.sentences.lengths * bitext.target.sentences.lengths).any():
        raise InputError("there is no sentence pair here. Give tokenised parallel text.", source)
    save_model(train_with_aligner(bitext, settings, seed, threads), output)
