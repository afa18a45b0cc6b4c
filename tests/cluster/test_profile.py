"""How `smtflow run` finds a profile. What needs Slurm itself is in on_slurm.py."""

import os

import pytest

CONFIG = """source: de
target: en
corpus:
  train: [{source: text.de, target: text.en}]
  dev: {source: text.de, target: text.en}
  test: {same: {source: text.de, target: text.en}}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "config.yaml").write_text(CONFIG)
    (tmp_path / "text.de").write_text("Der Hund schläft.\n", encoding="utf-8")
    (tmp_path / "text.en").write_text("The dog sleeps.\n")
    return tmp_path


def test_the_shipped_profile_and_a_folder_are_both_read(smtflow, folder):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    # A folder that happens to have the name must not hide the shipped profile.
    (folder / "slurm").mkdir()
    (folder / "site").mkdir()
    (folder / "site" / "profile.yaml").write_text("until: [prepare_corpus]\n")
    done = smtflow("run", "--profile", "slurm", "--profile", "site", "--dry-run", cwd=folder)
    assert "workflow/profiles/slurm and site" in done.stderr
    assert "prepare_corpus for main" in done.stdout
    assert "align_words for main" not in done.stdout
    assert "Job stats" not in done.stderr


def test_an_unknown_profile_is_one_error(smtflow, folder):
    done = smtflow("run", "--profile", "slrum", cwd=folder, fails=True)
    assert done.stderr.startswith("error: --profile slrum is not a profile. Name slurm, or a folder")


def test_a_machine_without_slurm_is_one_error(smtflow, folder):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    done = smtflow("run", "--profile", "slurm", cwd=folder, env=os.environ | {"PATH": ""}, fails=True)
    assert done.stderr.startswith("error: --profile slurm needs sbatch")
    assert not (folder / "results").exists()
