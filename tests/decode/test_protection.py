import numpy as np
import pytest

from smtflow.core.text import Text
from smtflow.decode.protection import Protection


@pytest.mark.parametrize(
    ("source", "counts", "may_lose_digits"),
    [("10 月", [10, 2], True), ("10 月", [10, 3], False), ("10 月", [4, 0], False), ("10", [10, 0], False)],
)
def test_digits_are_lost_only_where_training_hardly_ever_kept_them(source, counts, may_lose_digits):
    sources, targets = Text.from_lines([source]), Text.from_lines(["October", "month 10"])
    allowed = Protection.allows(sources, targets, np.zeros(2, np.int64), np.array(counts, np.float32))
    assert allowed.tolist() == [may_lose_digits, True]
