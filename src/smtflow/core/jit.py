"""The project's JIT decorators.

`kernel` marks a function that Python calls: it is cached on disk and releases the GIL.
`inner` marks a small function that only compiled code calls: it is inlined. Neither can allocate.
"""

import fcntl
import logging
import mmap
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from platformdirs import user_cache_path

from smtflow.core.sources import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])

# `_nrt=False` drops reference counting, which otherwise triples the cost of a call that takes arrays.
INNER_OPTIONS = {"_nrt": False, "forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}

_log = logging.getLogger(__name__)
# One byte, shared with all that are forked from this process: the jobs of a run.
_has_compiled = mmap.mmap(-1, 1)


def warm_up() -> None:
    """Do once, before forking, what each process would do for its first kernel."""
    rtsys.initialize(cpu_target.target_context)
    if _has_compiled[0]:
        cpu_target.target_context.refresh()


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
        if compiled is None and not _has_compiled[0]:
            _has_compiled[0] = True
            _log.info("compiling kernels as they are needed; this happens once, and later runs load them")
        return compiled

    def in_turn(self, load_or_compile: Callable[[Any], Any], signature: Any) -> Any:
        """A second process waits and then loads, rather than compile the kernel too or save over it."""
        self._impl.locator.ensure_cache_path()
        path = Path(self.cache_path, f"{self._impl.filename_base}.lock")
        with global_compiler_lock, path.open("w") as lock:
            # Not `flock`, at which a kernel that calls itself with other types would wait for itself.
            fcntl.lockf(lock, fcntl.LOCK_EX)
            return load_or_compile(signature)


def kernel(function: Function) -> Function:
    """Compile a function that only fills the arrays it is given, and so needs no reference counts."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    dispatcher._cache = _KernelCache(function)
    dispatcher.compile = partial(dispatcher._cache.in_turn, dispatcher.compile)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """Inline a function into the kernels that call it. From Python it runs uncompiled."""
    return cast(Function, register_jitable(**INNER_OPTIONS)(function))
