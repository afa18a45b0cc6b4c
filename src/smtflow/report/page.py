"""`report.html`: the sections in one file that asks for nothing from outside."""

import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from smtflow.report import templates
from smtflow.report.plots import colour, shared_name
from smtflow.report.results import METRICS, Run
from smtflow.report.sections import (
    alignments,
    combination,
    corpus,
    cost,
    decisions,
    regression,
    scores,
    selection,
    sentences,
    settings,
    structure,
    training,
)

# In the page's order. Each module has a `TITLE`, a `describe(runs)` and a template of the same name.
SECTIONS = (
    scores,
    combination,
    decisions,
    regression,
    sentences,
    corpus,
    structure,
    selection,
    training,
    alignments,
    cost,
    settings,
)


def _read(name: str) -> str:
    return (files(templates) / name).read_text(encoding="utf-8")


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "–"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _setting(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_setting, value))}]"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_read),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals |= {"inline": lambda name: Markup(_read(name)), "colour": colour, "METRICS": METRICS}
    environment.filters |= {
        "number": "{:,.0f}".format,
        "score": "{:.2f}".format,
        "signed": lambda value: f"{value:+.2f}".replace("-", "−"),
        "share": _share,
        "duration": _duration,
        "setting": _setting,
        "shared_name": shared_name,
    }
    return environment


def render_page(runs: Sequence[Run]) -> str:
    """The first run is the baseline."""
    environment, sections = _environment(), []
    shared = {"runs": runs, "baseline": runs[0]}
    for section in SECTIONS:
        name = section.__name__.rpartition(".")[2]
        if values := section.describe(runs):
            body = Markup(environment.get_template(f"{name}.html").render(shared | values))
            sections.append({"name": name, "title": section.TITLE, "body": body})
    return environment.get_template("page.html").render(shared, sections=sections)
