"""Stores a model that holds n-gram models, which are never whole in memory."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from smtflow.core.model_files import save_model
from smtflow.steps.context import Context


def train_and_save(context: Context, name: str, train: Callable[..., Any]) -> None:
    """`train` takes `threads`, `folder` and `memory_mb`. What it writes there is linked, not copied."""
    with TemporaryDirectory(dir=context.output) as scratch:
        # Nothing keeps the model, since a network file system cannot remove a folder of mapped files.
        save_model(
            train(threads=context.threads, folder=Path(scratch, "ngrams"), memory_mb=context.job.memory_mb),
            context.output / name,
            share=True,
        )
