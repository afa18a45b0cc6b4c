"""Forks a process for each local job, so that a run imports NumPy, Numba and each step only once.

It does no step's work and loads no plugin, so no job sees what another did. `experiment/job_server.py`
starts it and describes what they say to each other.
"""

import gc
import os
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from multiprocessing import active_children, get_context
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from multiprocessing.reduction import recv_handle

from smtflow.core.sources import source_digest
from smtflow.steps.__main__ import main


def _preload(step: str) -> None:
    from smtflow.core.jit import warm_up

    # The job will meet the same fault, and report it in its log.
    with suppress(Exception):
        source_digest(f"smtflow.steps.{step}")
        import_module(f"smtflow.steps.{step}")
    warm_up()
    # Otherwise a job's collector would touch, and so copy, every page of the server.
    gc.freeze()


def _run_job(connection: Connection) -> None:
    try:
        arguments, os.environ["TMPDIR"] = connection.recv()
    except (EOFError, ConnectionError, KeyboardInterrupt):
        sys.exit(130)
    tempfile.tempdir = None
    gc.enable()
    main(*arguments)


def _serve(launcher: Connection) -> None:
    running: dict[object, tuple[BaseProcess, Connection]] = {}
    while True:
        for ready in wait([launcher, *running]):  # type: ignore[list-item]
            if ready is launcher:
                connection = Connection(recv_handle(launcher))
                _preload(connection.recv())
                process: BaseProcess = get_context("fork").Process(target=_run_job, args=[connection])
                process.start()
                running[process.sentinel] = process, connection
                connection.send(process.pid)
            else:
                process, connection = running.pop(ready)
                process.join()
                with connection:
                    connection.send(process.exitcode)


if __name__ == "__main__":
    # Imports make a great many objects and no garbage.
    gc.disable()
    try:
        _serve(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        # The launcher has ended. If it was killed, its jobs go with it.
        for job in active_children():
            job.kill()
    except KeyboardInterrupt:
        # The jobs got it too, and `multiprocessing` waits for them at exit.
        sys.exit(130)
