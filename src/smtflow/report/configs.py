"""How the experiments' resolved configs relate to each other."""

from collections.abc import Sequence
from typing import Any

from smtflow.report.results import Run, grouped


def flatten(value: Any, key: str = "") -> dict[str, Any]:
    """Values under dotted keys, as in `lm.order` and `corpus.train[0].source`."""
    if isinstance(value, dict):
        inner = {f"{key}.{name}" if key else name: item for name, item in value.items()}
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        inner = {f"{key}[{position}]": item for position, item in enumerate(value)}
    else:
        return {key: value}
    return {name: leaf for path, item in inner.items() for name, leaf in flatten(item, path).items()}


def changes(run: Run, baseline: Run) -> list[tuple[str, Any, Any]]:
    """Each key that differs, with the baseline's value and the run's. An absent key counts as null."""
    old, new = flatten(baseline.config), flatten(run.config)
    return [(key, old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)]


def differing_only_in(runs: Sequence[Run], key: str) -> list[list[Run]]:
    """Groups of two or more runs, one for each value of `key`, whose configs are otherwise equal."""
    families = grouped(runs, lambda run: flatten(run.config) | {key: None})
    distinct = (
        [same[0] for same in grouped(family, lambda run: flatten(run.config)[key])] for family in families
    )
    return [family for family in distinct if len(family) > 1]
