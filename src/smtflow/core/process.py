"""How a command or a workflow step behaves as a process."""

import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from smtflow.core.errors import InputError


@contextmanager
def exit_on_fault(prefix: str = "") -> Iterator[None]:
    """End on a fault that the user can mend with one line and no traceback."""
    try:
        yield
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (InputError, OSError) as error:
        sys.exit(f"{prefix}error: {error}")
    except MemoryError:
        sys.exit(
            f"{prefix}error: there is not enough memory for this input. Allow more, or use a part of it."
        )


@contextmanager
def user_facing(prefix: str = "") -> Iterator[None]:
    """Send messages to standard error, and end cleanly on a fault or an interrupt."""
    # Idle BLAS threads spin at start-up, and their number would change the last bits of a sum.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Importing Numba makes a great many objects and no garbage; collecting less often saves a tenth of it.
    gc.set_threshold(200_000)
    # Not on the root logger, which would repeat each of Snakemake's lines.
    to_terminal = logging.StreamHandler()
    to_terminal.setFormatter(logging.Formatter(f"{prefix}%(message)s"))
    logging.getLogger("smtflow").addHandler(to_terminal)
    logging.getLogger("smtflow").setLevel(logging.INFO)
    try:
        with exit_on_fault(prefix):
            yield
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()
