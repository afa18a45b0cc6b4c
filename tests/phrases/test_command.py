import pytest


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "fr").write_text("maison bleue\n\nmaison\n")
    (tmp_path / "en").write_text("blue house\nnothing\nhome\n")
    return tmp_path


def test_writes_both_tables(smtflow, folder):
    options = ["--reordering", "reordering", "--smoothing", "none", "--max-length", "1"]
    done = smtflow("extract-phrases", "fr", "en", "-", *options, stdin="1-0 0-1\n\n0-0\n", cwd=folder)
    assert done.stdout.splitlines() == [
        "maison ||| house ||| 1 1 0.5 0.5 ||| 0-0 ||| 1 2 1",
        "maison ||| home ||| 1 1 0.5 0.5 ||| 0-0 ||| 1 2 1",
        "bleue ||| blue ||| 1 1 1 1 ||| 0-0 ||| 1 1 1",
    ]
    assert (folder / "reordering").read_text().splitlines() == [
        "maison ||| house ||| 0.2 0.6 0.2 0.2 0.2 0.6",
        "maison ||| home ||| 0.6 0.2 0.2 0.6 0.2 0.2",
        "bleue ||| blue ||| 0.2 0.2 0.6 0.2 0.6 0.2",
    ]


def test_the_hierarchical_table_sees_a_swap_with_a_whole_block(smtflow, tmp_path):
    (tmp_path / "text").write_text("a b c\n")
    options = ["--reordering", "reordering", "--hierarchical"]
    smtflow("extract-phrases", "text", "text", "-", *options, stdin="1-0 2-1 0-2\n", cwd=tmp_path)
    assert "a ||| c ||| 0.2 0.6 0.2 0.2 0.2 0.6" in (tmp_path / "reordering").read_text().splitlines()


def test_a_bad_link_names_file_and_line(smtflow, folder):
    (folder / "bad.links").write_text("0-0\n\n0-1\n")
    done = smtflow("extract-phrases", "fr", "en", "bad.links", "-o", "table", cwd=folder, fails=True)
    assert "bad.links, line 3: the link 0-1 points outside" in done.stderr
    assert not (folder / "table").exists()


def test_a_missing_scratch_folder_is_refused_before_any_work(smtflow, folder):
    done = smtflow(
        "extract-phrases", "fr", "en", "-", "--scratch", "absent", stdin="", cwd=folder, fails=True
    )
    assert "absent: no such folder" in done.stderr
