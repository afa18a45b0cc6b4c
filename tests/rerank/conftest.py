import numpy as np
import pytest

from smtflow.core.nbest import NBest
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Text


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
