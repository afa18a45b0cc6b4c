"""Statistical machine translation as a Snakemake workflow."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from smtflow.system import System

__all__ = ["System"]


def __getattr__(name: str) -> object:
    # Imported on first use, since it brings in Numba.
    if name == "System":
        from smtflow.system import System

        return System
    raise AttributeError(f"module 'smtflow' has no attribute {name!r}")
