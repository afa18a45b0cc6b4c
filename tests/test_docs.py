import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
# These examples open the results of a run, which only tests/workflow has.
NEEDS_RESULTS = "results/"


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in examples(page):
        if NEEDS_RESULTS not in code:
            exec(code, names)
            assert bool(capsys.readouterr().out) == ("print(" in code)


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_config_reference_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "config_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["render"](), "run docs/config_reference.py"
