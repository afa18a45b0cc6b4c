from smtflow.cli.main import build_app
from smtflow.core.nbest_format import read_nbest


def run(*arguments):
    build_app()(["analogy", *map(str, arguments)], result_action="return_value")


def test_solve(smtflow):
    assert smtflow("analogy", "solve", "walk", "walked", "talk").stdout.splitlines()[0] == "talked"


def test_options_and_check(capsys):
    run("solve", "I go", "I went", "we go", "--unit", "words", "--pieces", "--solutions", 1)
    run("solve", "a", "b", "c")
    run("check", "walk", "walked", "talk", "talked")
    run("check", "walk", "walked", "talk", "talks")
    assert capsys.readouterr().out == "we went\t2\nyes\t2\nno\n"


def test_train_and_apply(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs").write_text("ev\thouse\t7\n\nevler\thouses\r\nkedi\tcat\n")
    (tmp_path / "words").write_text("kediler\n\nsu\nev\n")
    run("train", "pairs", "-o", "model")
    run("apply", "model", "-i", "words", "--nbest-file", "lists")
    assert capsys.readouterr().out == "kediler\tcats\n\t\nsu\t\nev\thouse\n"
    assert read_nbest("lists").first() == ["cats", "", "", "house"]
