import random

import pytest

from smtflow.core.text import Bitext


@pytest.fixture(scope="session")
def cipher():
    """Lines of `s7 s2`, each with `t7 t2`, a stray word or a swap now and then, and the true links."""
    chance = random.Random(0)
    sources, targets, links = [], [], []
    for _ in range(200):
        words = chance.sample(range(30), chance.randint(1, 7))
        order = list(range(len(words)))
        if len(words) > 2 and chance.random() < 0.3:
            order[0], order[1] = 1, 0
        sources.append(" ".join(f"s{word}" for word in words))
        targets.append(" ".join([f"t{words[i]}" for i in order] + ["um"] * (chance.random() < 0.3)))
        links.append(sorted([i, j] for j, i in enumerate(order)))
    return sources, targets, links


@pytest.fixture(scope="session")
def bitext(cipher):
    return Bitext.from_lines(*cipher[:2])
