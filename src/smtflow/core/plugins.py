"""A user's own code, named as `file.py:name` or `package.module:name`.

A stored model keeps only a `Plugin`: the name and a digest of the source, never code. It runs only what
the user has named in this process, by `Plugin.named`, so opening someone's model runs nothing of theirs.
"""

import hashlib
import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any, Self

from smtflow.core.errors import InputError

_FORMS = "Name it as `file.py:name` or `package.module:name`."
# The module's name, or the file's absolute path, of each plugin that the user has named.
_allowed: dict["Plugin", str] = {}


def is_plugin(name: str) -> bool:
    """Whether a setting names a user's code and not something built in."""
    return ":" in name


def anchored(name: str, folder: Path) -> str:
    """`name`, with a relative file taken to be in `folder`."""
    place, _, attribute = name.rpartition(":")
    return f"{folder / place}:{attribute}" if place.endswith(".py") else name


def source_file(name: str) -> Path:
    place, _, attribute = name.rpartition(":")
    if not (place and attribute.isidentifier()):
        raise InputError(f"`{name}` is not the name of a plugin. {_FORMS}")
    if place.endswith(".py"):
        return Path(place).absolute()
    try:
        spec = find_spec(place)
    except (ImportError, ValueError):
        spec = None
    if not (spec and spec.origin and spec.has_location):
        raise InputError(f"there is no module `{place}` with a source file. Install it. {_FORMS}")
    return Path(spec.origin)


def plugin_error(error: Exception, name: str) -> InputError:
    """What a user's code raised, with the line at which it did."""
    frame = extract_tb(error.__traceback__)[-1]
    where = error if isinstance(error, SyntaxError) else frame
    return InputError(f"`{name}` failed with {error!r}. Correct it.", where.filename, where.lineno)


@cache
def _module(place: str, digest: str) -> ModuleType:
    if not place.endswith(".py"):
        return import_module(place)
    module = ModuleType(f"smtflow_plugin_{digest}")
    module.__file__, sys.modules[module.__name__] = place, module
    # Not by `importlib`, whose cached bytecode misses an edit made within the same second.
    exec(compile(Path(place).read_bytes(), place, "exec"), module.__dict__)
    return module


@dataclass(frozen=True)
class Plugin:
    attribute: str
    digest: str
    """Of the one file that defines it. What that file imports or reads is not covered."""

    @classmethod
    def named(cls, name: str) -> Self:
        """Allow the code to run. Call this only with a name from the user, never with one from a model."""
        path, (place, _, attribute) = source_file(name), name.rpartition(":")
        try:
            plugin = cls(attribute, hashlib.sha256(path.read_bytes()).hexdigest()[:20])
        except OSError as error:
            raise InputError(f"cannot read this plugin: {error.strerror}. Check the path.", path) from None
        _allowed[plugin] = str(path) if place.endswith(".py") else place
        return plugin

    def load(self) -> Any:
        """The function, class or other object."""
        if (place := _allowed.get(self)) is None:
            raise InputError(
                f"the model was trained with the plugin `{self.attribute}`, and holds no code. If you trust "
                f"its source file, name that file, unchanged: `--plugin file.py:{self.attribute}`, "
                "or `plugins=` in Python."
            )
        try:
            module = _module(place, self.digest)
        except Exception as error:
            raise plugin_error(error, self.attribute) from error
        if not hasattr(module, self.attribute):
            raise InputError(f"this defines no `{self.attribute}`. Correct the name.", place)
        return getattr(module, self.attribute)
