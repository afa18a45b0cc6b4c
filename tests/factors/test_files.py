import gzip

import pytest

from smtflow.core.errors import InputError
from smtflow.factors.files import concatenate, read_annotated

CONLLU = """\
# text = Geh zum New York
1\tGeh\tgehen\tVERB\tVV\tMood=Imp|Person=2\t0\troot\t_\t_
2-3\tzum\t_\t_\t_\t_\t_\t_\t_\t_
2\tzu\tzu\tADP\t_\t_\t4\tcase\t_\t_
3\tdem\tder\tDET\t_\t_\t4\tdet\t_\t_
3.1\tleer\t_\t_\t_\t_\t_\t_\t_\t_
4\tNew York\tNew York\t_\tNE\t_\t1\tobl\t_\t_

1-2\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tdo\tdo\tAUX\t_\t_\t0\troot\t_\t_
2\tn't\tnot\tPART\t_\t_\t1\tadvmod\t_\t_
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "given").write_text(content)
        return read_annotated(tmp_path / "given")

    return read


def lines(text):
    return {"word": text.words.lines()} | {name: factor.lines() for name, factor in text.factors.items()}


def row(number, head="_"):
    return f"{number}\tword\t_\t_\t_\t_\t{head}\t_\t_\t_\n"


@pytest.mark.parametrize("content", [CONLLU, "\ufeff\n" + CONLLU.replace("\n", " \r\n") + "\n\n"])
def test_conllu_gives_the_written_tokens(read, content):
    text = read(content)
    assert lines(text) == {
        "word": ["Geh zum New▁York", "do n't"],
        "lemma": ["gehen zu New▁York", "do not"],
        "tag": ["VERB ADP NE", "AUX PART"],
        "features": ["Mood=Imp|Person=2 _ _", "_ _"],
        "relation": ["root case obl", "root advmod"],
    }
    assert text.heads.tolist() == [-1, 2, 0, -1, 0]


def test_a_fused_token_is_its_word_nearest_the_root(read):
    assert read(row("1-2") + row(1, 3) + row(2, 0) + row(3, 2)).heads.tolist() == [-1, 0]


def test_empty_columns_are_no_factors(read):
    text = read(row(1) + row(2))
    assert (lines(text), text.heads) == ({"word": ["word word"]}, None)
    assert len(read("\n# nothing\n")) == 0


def test_factored_lines(read, tmp_path):
    expected = {"word": ["# cats", "", "| it's"], "lemma": ["# cat", "", "| it"], "tag": ["X N", "", "X P"]}
    content = "#|#|X cats|cat|N\n\n&#124;|&#x7c;|X it&apos;s|it|P\n"
    assert lines(read(content)) == expected
    (tmp_path / "given.gz").write_bytes(gzip.compress(content.encode()))
    assert lines(read_annotated(tmp_path / "given.gz")) == expected


def test_a_lone_factor_is_named_by_its_looks(read):
    lemmas, tags = read("Cats|cat ran|run\n"), read("Cats|N ran|V\n")
    assert lines(concatenate([lemmas, tags])) == {
        "word": ["Cats ran", "Cats ran"],
        "lemma": ["cat run", "_ _"],
        "tag": ["_ _", "N V"],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (row(1, 0) + row(2, 3) + row(3, 2), "line [23]: this word's heads lead back"),
        (row(1, 1), "line 1: this word's heads lead back"),
        (row(1, 0) + row(2, 3), "line 2: the head is '3'"),
        (row(1) + row(1), "line 2: expected word 2"),
        (row("1-2") + row(1), "line 1: the sentence ends"),
        ("1\tword\tN\n", "line 1: there are 3 columns"),
        (CONLLU.replace("\n", "\r"), "line 1: a lone carriage return"),
        ("plain text\n", "line 1: 'plain' is not word"),
        ("a|b|c\n\nd|e\n", "line 3: 'd.e' is not 3 parts"),
        ("a|b|c|d\n", "line 1: .* is not word"),
        ("a||c\n", "line 1: .* with _ for one"),
    ],
)
def test_faults_name_their_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
