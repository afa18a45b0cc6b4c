import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import smtflow
from smtflow.report.configs import changes, flatten
from smtflow.report.page import render_page
from smtflow.report.plots import Line, Plot
from smtflow.report.sections import cost, decisions, scores, training
from smtflow.report.tables import seed_lines, seed_rows


def test_only_like_is_compared_with_like(runs, markup):
    shared, apart = scores.describe(runs)["tables"]
    assert [(row.run.name, row.headline.verdict) for row in shared["rows"]] == [
        (markup, "better"),
        ("lucky", "level"),
        ("main", ""),
        ("all", "level"),
        ("small", "worse"),
        ("caseless", ""),
    ]
    assert shared["decisions"] == ["guess", "final"]
    assert (apart["title"], apart["baseline"]) == ("boats (of elsewhere)", None)
    assert apart["rows"][0].headline.difference is None


def test_changes_have_dotted_keys(runs):
    assert changes(runs[3], runs[0]) == [("prepare.train_size", None, 100)]
    assert flatten({"a": [{"b": ["x"]}], "c": {"d": 1}}) == {"a[0].b": ["x"], "c.d": 1}


def test_seed_groups_come_from_the_configs(runs):
    low, high = (run.evaluations[0].scores["final"]["bleu"] for run in (runs[0], runs[2]))
    header, _, final = (line.split("\t") for line in seed_lines(seed_rows(runs)))
    assert header[:8] == "experiment test_set decision seeds bleu_mean bleu_sd bleu_min bleu_max".split()  # noqa: SIM905
    assert final[:4] == ["main", "boats", "final", "2"]
    expected = [(low + high) / 2, (high - low) / 2**0.5, low, high]
    assert list(map(float, final[4:8])) == pytest.approx(expected, abs=0.005)
    assert seed_rows([runs[0], runs[0], runs[3]]) == []


def test_the_learning_curve_counts_pairs_kept(runs):
    [plot] = training.learning_curves(runs)
    [line] = plot.lines
    assert line.x == [100, 900]
    assert line.y == pytest.approx([runs[n].evaluations[0].scores["final"]["bleu"] for n in (3, 0)])


def test_quality_is_plotted_against_the_share_answered(runs):
    bleu, _ = decisions.describe(runs)["test_sets"][0]["plots"]
    assert "caseless" not in [line.label for line in bleu.lines]
    main = bleu.lines[0]
    assert main.x == pytest.approx([100, 92, 80, 72, 60, 52, 40, 32, 20, 12])
    assert main.y[0] == pytest.approx(runs[0].evaluations[0].scores["final"]["bleu"])
    # The most confident line is the one that is right.
    assert main.y == sorted(main.y)


def test_a_shared_job_costs_once(runs):
    main, variant, *_ = cost.describe(runs)["experiments"]
    assert [each[part]["cpu_seconds"] for each in (main, variant) for part in ("total", "added")] == [
        12.34
    ] * 3 + [0]


def test_a_plot_label_stays_text():
    svg = Plot("", "$x$ <script>", "<!--", [Line("", "#000000", [1, 2], [3, 4])]).svg()
    assert ">$x$ &lt;script&gt;</text>" in svg
    assert ">&lt;!--</text>" in svg


def test_one_experiment_gives_the_same_page_twice(runs):
    page = render_page(runs[:1])
    assert "<b>main</b> scores" in page
    assert page == render_page(runs[:1])


def test_the_step_imports_no_numba():
    code = "import sys, smtflow.steps.report; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_an_edit_to_a_template_changes_the_key(tmp_path):
    copy = shutil.copytree(Path(smtflow.__file__).parent, tmp_path / "smtflow")
    code = "from smtflow.core.sources import source_digest; print(source_digest('smtflow.steps.report'))"
    command, environment = [sys.executable, "-c", code], os.environ | {"PYTHONPATH": str(tmp_path)}
    before = subprocess.check_output(command, env=environment)
    (copy / "report/templates/page.css").write_text("")
    assert subprocess.check_output(command, env=environment) != before
