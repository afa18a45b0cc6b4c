"""The launcher's end of `smtflow.steps.server`, which forks local jobs with their imports done.

They talk over unnamed socket pairs, which no other process can open. Each job has its own, for the
step's name, then its process id in reply, then its arguments, then its exit status in reply.
"""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import send_handle

# Threads do not survive a fork, so BLAS must start none.
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")


class JobServer:
    """Starts with its first job, and ends with this process, however that ends."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def _start(self) -> None:
        self._channel, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-m", "smtflow.steps.server", str(theirs.fileno())]
            self._process = subprocess.Popen(
                command, pass_fds=[theirs.fileno()], env=os.environ | _ONE_THREAD
            )
        # Last in, first out. Only by waiting does the jobs' CPU time count as this command's.
        atexit.register(self._process.wait)
        atexit.register(self._channel.close)

    def _connect(self, step: str) -> Connection:
        ours, theirs = Pipe()
        ours.send(step)
        with self._lock, theirs:
            if self._process is None or self._process.poll() is not None:
                self._start()
            send_handle(self._channel, theirs.fileno(), None)
        return ours

    def run(
        self, arguments: Sequence[str], scratch: str, watch: Callable[[int], AbstractContextManager]
    ) -> int:
        """The exit status of `python -m smtflow.steps *arguments`. `watch` is given the job's process id."""
        try:
            with self._connect(arguments[0].partition("/")[0]) as job, watch(job.recv()):
                job.send((arguments, scratch))
                return job.recv()
        except (EOFError, ConnectionError):
            # The server was interrupted or killed.
            return 1
