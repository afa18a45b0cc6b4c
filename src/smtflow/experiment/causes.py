"""Why a job has to run: how what shapes it differs from an earlier job in its place."""

import json
from collections.abc import Iterator
from typing import Any

from smtflow.experiment.job import Job

_MOST_CAUSES = 4


def _flat(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(f"{prefix}{key}", value)]


def _differences(now: dict[str, Any], before: dict[str, Any]) -> Iterator[str]:
    old = dict(_flat(before))
    for key, value in _flat(now):
        if key not in old:
            yield f"{key} is {json.dumps(value)}"
        elif old[key] != value:
            yield f"{key} is {json.dumps(value)}, not {json.dumps(old[key])}"


def _changed_inputs(job: Job, before: dict[str, Any]) -> Iterator[str]:
    for name, text in job.inputs.items():
        if text.content == before.get(name):
            continue
        known = {sha for _, sha in before.get(name, {}).get("files", ())}
        files = [path for path, sha in text.files.items() if sha not in known]
        yield from (f"{path} {'has changed' if known else 'is new'}" for path in files)
        if not files:
            yield f"the files or options of {name} have changed"
    yield from (f"{name} is no longer read" for name in before if name not in job.inputs)


def explain(job: Job, before: dict[str, Any]) -> str:
    """`before` is the earlier job's identity."""
    now = job.identity
    causes = [
        *_changed_inputs(job, before["inputs"]),
        *_differences(now["settings"], before["settings"]),
        *(["its code has changed"] if now["code"] != before["code"] else []),
        *(f"the version of {change}" for change in _differences(now["versions"], before["versions"])),
    ]
    changed = [address for role, address in job.parents.items() if address != before["parents"].get(role)]
    if changed:
        causes.append(f"after {', '.join(dict.fromkeys(address.partition('/')[0] for address in changed))}")
    if len(causes) > _MOST_CAUSES:
        causes[_MOST_CAUSES:] = [f"and {len(causes) - _MOST_CAUSES} more"]
    return "; ".join(causes) or "its settings have changed"
