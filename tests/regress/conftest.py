from itertools import product

import pytest

from smtflow.core.text import Bitext

WHO = {"hund": "dog", "katze": "cat", "kind": "child", "frau": "woman"}
DOES = {"sieht": "sees", "sucht": "seeks", "malt": "paints"}
WHAT = {"brot": "bread", "wasser": "water", "gras": "grass", "holz": "wood"}


@pytest.fixture(scope="session")
def toy():
    """Training pairs, and unseen pairs of the same words. The source's verb comes last."""
    pairs = [
        (f"{who} {what} {does}", f"{WHO[who]} {DOES[does]} {WHAT[what]}")
        for who, does, what in product(WHO, DOES, WHAT)
    ]
    unseen = pairs[::7]
    seen = [pair for pair in pairs if pair not in unseen]
    return tuple(Bitext.from_lines(*zip(*part, strict=True)) for part in (seen, unseen))
