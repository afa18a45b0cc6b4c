import subprocess
import sys

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from smtflow.core.nbest import NBest
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Text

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


@pytest.fixture(scope="session")
def make_nbest():
    """Lists of strings as an `NBest` whose one feature is its score, by default falling with the rank."""

    def make(lists, scores=None):
        lines = [line for candidates in lists for line in candidates]
        ranks = [rank for candidates in lists for rank in range(len(candidates))]
        totals = -0.1 * np.array(ranks) if scores is None else np.array(scores, np.float64)
        offsets = offsets_of([len(candidates) for candidates in lists])
        return NBest(Text.from_lines(lines), offsets, {"Model": 1}, np.float32(totals[:, None]), totals)

    return make


@pytest.fixture(scope="session")
def noisy_copies():
    """References, and for each a list of copies that drop words at random. The fullest is the best."""
    random = np.random.default_rng(0)
    sentences = [random.permutation(list("abcdefghijklmnop"))[:12] for _ in range(300)]
    lists = [[" ".join(words[random.random(12) > 0.2]) for _ in range(12)] for words in sentences]
    return [" ".join(words) for words in sentences], lists
