"""A factor by the name that settings give it."""

from smtflow.core.annotated import Annotated
from smtflow.core.errors import InputError
from smtflow.core.text import Text
from smtflow.settings.factors import WORD


def factor_of(text: Annotated, name: str) -> Text:
    if name != WORD and name not in text.factors:
        raise InputError(f"the text has no factor `{name}`. Annotate it with those that the settings need.")
    return text.words if name == WORD else text.factors[name]
