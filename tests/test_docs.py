import pkgutil
import re
import runpy
from pathlib import Path

import pytest
import yaml

from smtflow.experiment.layers import file_layer
from smtflow.experiment.variants import MAIN, load_experiments

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
# These examples open the results of a run, so workflow/test_hand_over.py runs them.
NEEDS_RESULTS = "results/"
SMALLEST_CONFIG = "{source: de, target: en, corpus: {train: [{source: train.de, target: train.en}]}}"
PROFILE = "# site/profile.yaml"


def examples(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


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


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page, "yaml")], ids=lambda page: page.name
)
def test_yaml_examples_are_valid_settings(page, tmp_path):
    (tmp_path / "config.yaml").write_text(SMALLEST_CONFIG)
    for text in examples(page, "yaml"):
        if not text.startswith(PROFILE):
            (tmp_path / "example.yaml").write_text(text, encoding="utf-8")
            assert MAIN in load_experiments(tmp_path / "config.yaml", [file_layer(tmp_path / "example.yaml")])


def test_the_example_profile_names_snakemakes_options():
    from snakemake.cli import get_argument_parser

    (text,) = (text for text in examples(ROOT / "docs/cluster.md", "yaml") if text.startswith(PROFILE))
    options = re.findall(r"--([\w-]+)", get_argument_parser().format_help())
    assert yaml.safe_load(text).keys() <= set(options)


@pytest.mark.parametrize("path", sorted(ROOT.glob("docs/examples/*.yaml")), ids=lambda path: path.name)
def test_example_configs_are_valid(path):
    assert MAIN in load_experiments(path)


@pytest.mark.parametrize("name", ["config_reference.py", "command_reference.py", "rule_graph.py"])
def test_generated_pages_are_current(name):
    script = runpy.run_path(str(ROOT / "docs" / name))
    assert script["PAGE"].read_text(encoding="utf-8") == script["render"](), f"run docs/{name}"


def test_each_commands_python_twin_imports():
    twins = runpy.run_path(str(ROOT / "docs/command_reference.py"))["TWINS"]
    for entry in twins.values():
        for name in entry.split()[1:]:
            assert callable(pkgutil.resolve_name(f"smtflow.{name}"))
