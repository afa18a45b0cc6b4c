import pytest

from smtflow.align.files import read_bitext, read_directions
from smtflow.align.scored_links import ScoredLinks
from smtflow.core.errors import InputError
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.links import Links


def test_align_words_then_symmetrize(smtflow, cipher, tmp_path):
    sources, targets, links = cipher
    write_lines(tmp_path / "source", ["", "s1", *(line.replace("s3 ", "||| ") for line in sources), "", ""])
    write_lines(tmp_path / "target.gz", ["t1", "", *(line.replace("t4 ", "NULL ") for line in targets)])
    options = ("--models", "ibm1,ibm2-table", "--method", "intersection", "--forward", "f", "--reverse", "r")
    done = smtflow("align-words", "source", "target.gz", "-o", "links", *options, cwd=tmp_path)
    expected = ["", "", *Links.from_pairs(links).lines()]
    assert read_lines(tmp_path / "links") == expected
    assert "ibm2-table, iteration 4, reverse: log-likelihood" in done.stderr
    merged = smtflow("symmetrize", "f", "r", "--method", "intersection", cwd=tmp_path)
    assert merged.stdout.splitlines() == expected


def test_unequal_sides_stop_the_command(smtflow, tmp_path):
    write_lines(tmp_path / "source", ["a", "b"])
    write_lines(tmp_path / "target", ["a"])
    done = smtflow("align-words", "source", "target", "-o", "links", cwd=tmp_path, fails=True)
    assert "source has 2 lines but target has 1" in done.stderr
    assert not (tmp_path / "links").exists()


@pytest.mark.parametrize(
    ("read", "line", "message"),
    [
        (read_bitext, "a " * 5001, "5,001 tokens are over the limit"),
        (read_directions, "0-0 1:1", "'1:1' is not a link"),
        (read_directions, "0-999999999", "the link 0-999999999 is outside"),
    ],
    ids=["long", "malformed", "far"],
)
def test_a_bad_line_is_named(tmp_path, read, line, message):
    write_lines(tmp_path / "good", ["0-0", "0-0"])
    write_lines(tmp_path / "bad", ["0-0", line])
    with pytest.raises(InputError, match=f"bad, line 2: {message}"):
        read(tmp_path / "good", tmp_path / "bad")


def test_a_saved_aligner_aligns_new_pairs(smtflow, cipher, tmp_path):
    write_lines(tmp_path / "source", cipher[0])
    write_lines(tmp_path / "target", cipher[1])
    trained = smtflow(
        "align-words", "source", "target", "--save", "aligner", "--probabilities", "p", cwd=tmp_path
    )
    assert smtflow("symmetrize", "p", "--method", "posterior", cwd=tmp_path).stdout == trained.stdout
    write_lines(tmp_path / "new.s", ["s4 s9 s2", "s1 s2"])
    write_lines(tmp_path / "new.t", ["t9 t4 t2", "t7 t8"])
    new = ("align-words", "new.s", "new.t", "--aligner", "aligner")
    assert smtflow(*new, "--scores", "scores", cwd=tmp_path).stdout.splitlines()[0] == "0-1 1-0 2-2"
    good, bad = map(float, read_lines(tmp_path / "scores"))
    assert good > 1 > 0 > bad
    assert (
        "Leave out --hmm-iterations"
        in smtflow(*new, "--hmm-iterations", "2", cwd=tmp_path, fails=True).stderr
    )


def test_scored_links_as_text():
    scored = ScoredLinks.from_lines(["0-0:0.98 1-2:.45 3-3:0.449", "", "7-1:1 8-1:0.1"])
    assert scored.lines() == ["0-0:0.98 1-2:0.45 3-3:0.45", "", "7-1:1.00 8-1:0.10"]
    assert scored.above(0.5).lines() == ["0-0", "", "7-1"]
    with pytest.raises(InputError, match="line 2: '1-1' is not a link with a probability"):
        ScoredLinks.from_lines(["0-0:1", "1-1"])
