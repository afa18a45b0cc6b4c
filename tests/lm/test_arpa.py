import gzip
import math
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.text import Text
from smtflow.lm.arpa import read_arpa, write_arpa
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import LanguageModelSettings

SMALL = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.5
-0.7\t</s>
-0.3\ta\t-0.25

\\2-grams:
-0.1\t<s> a
-0.2\ta </s>

\\end\\
"""
WORDS = ["a", "b", "\\", "<unk>"]
WEIGHTS = st.tuples(st.integers(-40, -8).map(lambda n: n / 8), st.sampled_from([None, 0, -0.5, -1.25, 0.25]))


def log10_scores(model, lines):
    return model.score(Text.from_lines(lines)) / math.log(10)


def read(tmp_path, text):
    (tmp_path / "lm.arpa").write_bytes(text.encode(errors="surrogateescape"))
    return read_arpa(tmp_path / "lm.arpa")


def arpa_text(ngrams, order):
    sections = [[ngram for ngram in ngrams if len(ngram) == n] for n in range(1, order + 1)]
    lines = ["\\data\\", *(f"ngram {n}={len(section)}" for n, section in enumerate(sections, 1))]
    for n, section in enumerate(sections, 1):
        lines.append(f"\\{n}-grams:")
        for ngram in section:
            probability, backoff = ngrams[ngram]
            lines.append(f"{probability}\t{' '.join(ngram)}" + ("" if backoff is None else f"\t{backoff}"))
    return "\n".join([*lines, "\\end\\"])


def slow_score(ngrams, order, sentence):
    def score(ngram):
        if ngram in ngrams:
            return ngrams[ngram][0]
        return (ngrams.get(ngram[:-1], (0, 0))[1] or 0) + score(ngram[1:])

    words = ("<s>", *sentence, "</s>")
    return sum(score(words[max(end - order, 0) : end]) for end in range(2, len(words) + 1))


@given(
    st.fixed_dictionaries({(word,): WEIGHTS for word in [*WORDS, "<s>", "</s>"]}),
    st.dictionaries(
        st.lists(st.sampled_from([*WORDS, "<s>", "</s>"]), min_size=2, max_size=4).map(tuple), WEIGHTS
    ),
)
def test_any_pruning_follows_the_back_off_rule(tmp_path, unigrams, longer):
    ngrams = unigrams | longer
    sentences = [sentence for length in range(4) for sentence in product(WORDS, repeat=length)]
    lines = [" ".join(sentence) for sentence in sentences]
    expected = pytest.approx([slow_score(ngrams, 4, sentence) for sentence in sentences], abs=1e-4)
    model = read(tmp_path, arpa_text(ngrams, 4))
    assert log10_scores(model, lines) == expected
    write_arpa(model, tmp_path / "again.arpa")
    assert log10_scores(read_arpa(tmp_path / "again.arpa"), lines) == expected


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        "A comment by the tool.\n\n" + SMALL.replace("\t", "  ").replace("=", "=   ").rstrip(),
        SMALL.replace("-99", "-inf").replace("-0.1", "-1e-01").replace("<unk>", "<UNK>"),
    ],
)
def test_dialects(tmp_path, text):
    assert log10_scores(read(tmp_path, text), ["a", "", "a b"]) == pytest.approx([-0.3, -1.2, -2.05])


def test_a_model_without_unk_is_harsh_on_unknown_words(tmp_path, caplog):
    model = read(tmp_path, SMALL.replace("-1\t<unk>\n", "").replace("1=4", "1=3"))
    assert log10_scores(model, ["b"]) == pytest.approx([-101.2])
    assert "no <unk>" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (SMALL, "", "not an ARPA file"),
        ("ngram 1=4\n", "", "line 2: expected `ngram 1=`"),
        ("ngram 2=2\n", "", r"line 10: expected `\\end"),
        ("2=2", "2=3", "line 11: the header announces 3 2-grams but this section has 2"),
        ("\n\\end\\\n", "", "line 13: the file is cut short"),
        ("-0.2\ta </s>", "-0.2\ta", "line 13: expected a log probability, a 2-gram"),
        ("-0.2\t", "0.2\t", "line 13: `0.2` is not a log probability"),
        ("-0.3", "-0,3", "line 9: `-0,3` is not a log probability"),
        ("-0.25", "nan", "line 9: `nan` is not a log back-off"),
        ("a </s>", "a b", "line 13: `b` is not among the 1-grams"),
        ("a </s>", "<s> a", "line 13: this 2-gram is listed twice"),
        ("<unk>", "a", "line 9: this 1-gram is listed twice"),
        ("<unk>", "\udce9", "line 6: this is not UTF-8"),
        ("</s>", "b", "</s> is not among the 1-grams"),
    ],
)
def test_damage_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, SMALL.replace(old, new))


def test_a_cut_archive_is_named(tmp_path):
    (tmp_path / "lm.gz").write_bytes(gzip.compress(SMALL.encode())[:-20])
    with pytest.raises(InputError, match="damaged or cut short"):
        read_arpa(tmp_path / "lm.gz")


def test_a_word_with_a_tab_is_not_written(tmp_path):
    with pytest.raises(InputError, match="tab"):
        write_arpa(train_lm(Text.from_lines(["a\tb"]), LanguageModelSettings()), tmp_path / "lm.arpa")
