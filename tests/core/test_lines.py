import gzip

import pytest

from smtflow.core.errors import InputError
from smtflow.core.lines import MAX_LINE_CHARACTERS, read_lines, read_parallel, write_lines

CLEAN = ["ein Café", "zwei Wörter"]


@pytest.mark.parametrize(
    "saved",
    [
        "ein Café\r\nzwei Wörter\r\n",
        "ein Café\nzwei Wörter",
        "\ufeffein Café\n\ufeffzwei Wörter\n",
        "ein\rCafé\nzwei\u2028Wörter\n",
        "ein\x85Café\nzwei\fWörter\n",
        " ein\xa0Café\t\nzwei   Wörter \n",
        "ein Cafe\u0301\nzwei Wo\u0308rter\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    (tmp_path / "text").write_bytes(saved.encode())
    assert read_lines(tmp_path / "text") == CLEAN


@pytest.mark.parametrize("suffix", ["txt", "gz", "bz2", "xz"])
def test_compressed_files_round_trip(tmp_path, suffix):
    write_lines(tmp_path / f"text.{suffix}", CLEAN)
    assert read_lines(tmp_path / f"text.{suffix}") == CLEAN


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_another_encoding_is_refused_unless_it_is_named(tmp_path, encoding, line):
    (tmp_path / "text").write_text("plain\nCafé\n", encoding)
    with pytest.raises(InputError, match=rf"text, line {line}: .*`iconv"):
        read_lines(tmp_path / "text")
    with pytest.raises(InputError, match=rf"text, line {line}: .*`encoding:`"):
        read_lines(tmp_path / "text", "utf-8")
    assert read_lines(tmp_path / "text", encoding) == ["plain", "Café"]


def test_a_cut_archive_and_a_huge_line_are_refused(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"word\n" * 1000)[:-10])
    with pytest.raises(InputError, match=r"cut\.gz: the file is damaged"):
        read_lines(tmp_path / "cut.gz")
    (tmp_path / "long").write_text("short\n" + "x" * (MAX_LINE_CHARACTERS + 1))
    with pytest.raises(InputError, match="line 2: the line is over the limit"):
        read_lines(tmp_path / "long")


def test_parallel_files_may_differ_only_in_trailing_blank_lines(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    paths[0].write_text("one\ntwo\n\n\n")
    paths[1].write_text("eins\n\n")
    assert read_parallel(paths) == [["one", "two"], ["eins", ""]]
    paths[1].write_text("eins\n")
    with pytest.raises(InputError, match=r"a has 2 lines but .*b has 1"):
        read_parallel(paths)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def lines():
        yield "new"
        raise InputError("stop")

    write_lines(tmp_path / "out", ["old"])
    with pytest.raises(InputError):
        write_lines(tmp_path / "out", lines())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old\n")]
