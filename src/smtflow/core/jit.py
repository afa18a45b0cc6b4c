"""The project's JIT decorators.

`kernel` marks a function that Python calls: it is cached on disk and releases the GIL.
`inner` marks a small function that only compiled code calls: it is inlined and cannot allocate.
"""

import fcntl
import logging
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from platformdirs import user_cache_path

from smtflow.core.sources import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# `_nrt=False` drops reference counting, which otherwise triples the cost of a call that takes arrays.
INNER_OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}

_log = logging.getLogger(__name__)


@cache
def _announce_compilation() -> None:
    _log.info("compiling kernels; this happens once, and later runs load them from a cache")


class _KernelCache(FunctionCache):
    """Numba's disk cache, in a folder named by the sources, since Numba misses edits to a callee's file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        root = Path(os.environ.get("SMTFLOW_CACHE") or user_cache_path("smtflow"))
        others, numba.config.CACHE_DIR = (
            numba.config.CACHE_DIR,
            str(root / source_digest(function.__module__)),
        )
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = others

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first set up its whole compiler, a third of a second that cached code does not need.
        rtsys.initialize(context)
        compiled = self._load_overload(signature, context)
        if compiled is None:
            _announce_compilation()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Two processes that save different signatures at once would otherwise pick the same file name.
        with (Path(self.cache_path) / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            super().save_overload(signature, compiled)


def _compile(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function that may allocate arrays."""
    return _compile(function, _nrt=True)


def lean_kernel(function: Function) -> Function:
    """Compile a function that only fills the arrays it is given, and so needs no reference counts."""
    return _compile(function, _nrt=False)


def inner(function: Function) -> Function:
    """Inline a function into the kernels that call it. From Python it runs uncompiled."""
    return cast(Function, register_jitable(**INNER_OPTIONS)(function))
