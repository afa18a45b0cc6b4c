"""Settings of the guesses at unknown words."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

from smtflow.settings.base import Settings
from smtflow.settings.corpus import as_list

Method = Literal["compounds", "stems", "analogy", "transliteration"]


class GuessSettings(Settings):
    methods: Annotated[tuple[Method, ...], BeforeValidator(as_list)] = get_args(Method)
    """How [words that the table lacks](unknown-words.md) get translations: compounds, stems, analogy and, if
    the scripts differ, transliteration. With `[]` they are copied."""
