import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick. The first example of a test may wait for a kernel to compile.
settings.register_profile(
    "smtflow",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("smtflow")


@pytest.fixture(scope="session")
def smtflow():
    """Run the command as a user would. `fails=True` expects one clear error."""

    def run(*arguments, stdin="", cwd=None, fails=False, env=None):
        command = [sys.executable, "-m", "smtflow", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        return done

    return run
