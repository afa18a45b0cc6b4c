"""Settings of system combination."""

from typing import Annotated

from pydantic import BeforeValidator

from smtflow.settings.base import Settings
from smtflow.settings.corpus import as_list

COMBINED = "combined"
"""The name under which a config's combination is shown."""


class CombineSettings(Settings):
    merge: bool = True
    """Also build lines from parts of several systems' lines. Without it, each line is one system's."""


class CombineOptions(CombineSettings):
    experiments: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    """The experiments to combine; by default all. They must share their dev set and their test sets."""

    language_model: bool = True
    """Also score candidates by the language model of the first of them."""

    regression: bool = False
    """Also score candidates by regression on the training pairs of the first of them."""
