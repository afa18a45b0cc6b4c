"""The decoder features that need no training step of their own."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from smtflow.settings.base import Settings
from smtflow.settings.corpus import as_list


def _check_plugin(name: str) -> str:
    if ":" not in name:
        raise ValueError(f"{name!r} names no class. Write `file.py:Class` or `module:Class`")
    return name


class FeatureSettings(Settings):
    rare_phrases: Annotated[tuple[Annotated[int, Field(ge=1, le=10**6)], ...], BeforeValidator(as_list)] = ()
    """For each number here, as in `[1, 2, 4]`, count the phrase pairs that were seen at most that often."""
    plugins: Annotated[
        tuple[Annotated[str, AfterValidator(_check_plugin)], ...], BeforeValidator(as_list)
    ] = ()
    """[Your own features](decoding.md#a-feature-of-your-own), each as `file.py:Class` or `module:Class`."""
