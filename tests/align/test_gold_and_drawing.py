from xml.etree import ElementTree

import pytest

from smtflow.align.drawing import Matrix, draw_svg, draw_text
from smtflow.align.error_rate import GoldLinks, LinkScores, score_links
from smtflow.align.own_tokens import align_own_tokens
from smtflow.align.training import train_aligner
from smtflow.cli.align_words import command
from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.model_files import save_model
from smtflow.core.text import Bitext
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.settings.prepare import PrepareSettings

MATRIX = Matrix("line 1", ["東京", "\u0301\x1b[2J"], ["<b>&", "\u202ex"], {(0, 0): 99, (1, 1): 30}, {(0, 0)})


@pytest.fixture(scope="module")
def aligner(bitext):
    return train_aligner(bitext)


@pytest.fixture
def files(tmp_path, cipher):
    for name, lines in zip(("source", "target"), cipher, strict=False):
        (tmp_path / name).write_text("\n".join(lines))
    return tmp_path / "source", tmp_path / "target"


def test_precision_counts_possible_links_and_recall_sure_ones():
    scores = score_links(Links.from_lines(["0-0 1-1 2-2 3-3"]), GoldLinks.from_lines(["0-0 1?1 2?2 3-4"]))
    assert scores == LinkScores(1, pytest.approx(100 / 3), 75, 50)


def test_a_word_that_is_cut_keeps_its_position(aligner):
    pairs = Bitext.from_lines(["s1,s2 s3", "", "s4 s5"], ["t1 t2 t3", "t1", "t4,t5"])
    links, scored = align_own_tokens(aligner, pairs)
    assert links.lines() == scored.above(0.5).lines() == ["0-0 0-1 1-2", "", "0-0 1-0"]
    assert len(align_own_tokens(aligner, pairs.slice(0, 0))[0]) == 0


def test_text_drawing():
    assert list(draw_text(MATRIX)) == [
        "line 1",
        " ┌ 0 <b>&",
        " │  ┌ 1 \\u202ex",
        "[█] ·  0 東京",
        " ·  ▒  1 ◌\u0301\\x1b[2J",
    ]


def test_words_stay_text_in_svg():
    picture = ElementTree.fromstring("\n".join(draw_svg([MATRIX])))
    assert [text.text for text in picture.iterfind(".//{*}text")][3:] == ["<b>&", "\\u202ex"]
    cells = picture.iterfind("{*}g/{*}rect")
    assert [(cell.get("fill-opacity"), cell.get("stroke")) for cell in cells] == [
        ("0.99", "black"),
        ("0.3", None),
    ]


def test_the_command_scores_and_draws(files, cipher, smtflow, tmp_path):
    (tmp_path / "gold").write_text("\n".join(Links.from_pairs(cipher[2][:3]).lines()) + "\n\n")
    done = smtflow("align-words", *files, "--gold", tmp_path / "gold", "--draw", 2, 1)
    assert "recall 100.00 on 3 pairs" in done.stderr
    assert [line for line in done.stdout.splitlines() if line[:1].isalnum()] == ["line 2", "line 1"]
    command(*files, output=tmp_path / "links", draw=(1,), svg=tmp_path / "a.svg")
    chosen = (tmp_path / "links").read_text().splitlines()[0].split()
    assert (tmp_path / "a.svg").read_text(encoding="utf-8").count('stroke="black"') == len(chosen)


def test_faults_come_before_training(files, tmp_path):
    (tmp_path / "gold").write_text("0-0\n0?40\n")
    with pytest.raises(InputError, match="gold, line 2: the link 0-40"):
        command(*files, gold=tmp_path / "gold")
    with pytest.raises(InputError, match="no line 201"):
        command(*files, draw=(201,))


def test_the_corpus_filter_drops_unrelated_pairs(aligner, tmp_path):
    save_model(aligner, tmp_path / "aligner")
    pairs = Pairs.from_lines(["s1 s2 s3", "s4 s5 s6", "", "s1"], ["t1 t2 t3", "t7 t8 t9", "t1", "t1 " * 5001])
    corpus = prepare_corpus(pairs, PrepareSettings(aligner=tmp_path / "aligner"))
    assert (corpus.kept.lines, corpus.dropped.reasons) == ([1], ["low_score", "empty", "low_score"])
    with pytest.raises(InputError, match="3 low score"):
        prepare_corpus(pairs, PrepareSettings(aligner=tmp_path / "aligner", min_pair_score=50))
    with pytest.raises(InputError, match="1 empty"):
        prepare_corpus(pairs.slice(2, 3), PrepareSettings(aligner=tmp_path / "aligner"))
