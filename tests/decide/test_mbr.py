import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF

from smtflow.core import plugins
from smtflow.core.errors import InputError
from smtflow.core.lines import write_lines
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest_format import nbest_lines
from smtflow.decide.mbr import MbrRule, typical_scale
from smtflow.decide.mbr_scale import tune_scale
from smtflow.decide.synonyms import Synonyms
from smtflow.phrases.moses_format import read_phrase_table
from smtflow.settings.mbr import MbrSettings

LINES = st.lists(st.sampled_from(["a", "b", "c."]), max_size=7).map(" ".join)
OUTLIER_FIRST = ["birds sing", "the dog runs home", "the dog runs home now", "a dog runs home"]
SPLIT_VOTE = ["cat", "cat", "dog", "hound", "hound", "cat", "dog"]
TABLE = """\
Hund ||| dog ||| 0.9 1 0.7 1 ||| ||| 78 100 70
Hund ||| hound ||| 0.5 1 0.2 1 ||| ||| 40 100 20
Hund ||| the dog ||| 1 1 0.05 1 ||| ||| 5 100 5
Hund ||| cur ||| 1 1 0.04 1 ||| ||| 1 100 1
Hund ||| cat ||| 0.02 1 0.02 1 ||| ||| 100 100 2
Katze ||| cat ||| 0.98 1 1 1 ||| ||| 100 98 98
hetzen ||| hound ||| 0.5 1 0.8 1 ||| ||| 40 25 20
hetzen ||| chase ||| 0.5 1 0.2 1 ||| ||| 10 25 5
"""


def choose(nbest, table=None, **settings):
    return MbrRule.build(MbrSettings(**settings), table=table).choose(nbest, nbest.candidates.lines())


@pytest.fixture
def table_path(tmp_path):
    (tmp_path / "table").write_text(TABLE)
    return tmp_path / "table"


@given(st.lists(st.lists(LINES, min_size=1, max_size=5), min_size=1, max_size=3), st.floats(0, 30))
def test_the_choice_has_the_highest_expected_gain(make_nbest, lists, scale):
    nbest, peer = make_nbest(lists), BLEU(smooth_method="add-k")
    rows, gains = choose(nbest, scale=scale)
    for lines, rank, gain in zip(lists, rows - nbest.offsets[:-1], gains, strict=True):
        weights = np.exp(-0.1 * scale * np.arange(len(lines)))
        expected = [[peer.corpus_score([h], [[r]]).score for r in lines] for h in lines] @ weights
        assert [expected[rank], 100 * gain * weights.sum()] == pytest.approx([expected.max()] * 2)
        assert rank == lines.index(lines[rank])


@pytest.mark.parametrize(("gain", "row"), [("bleu", 1), ("chrf", 2), ("edit", 1)])
def test_the_scale_runs_from_consensus_to_the_first(make_nbest, gain, row):
    nbest = make_nbest([OUTLIER_FIRST, [""]])
    assert choose(nbest, gain=gain, scale=0).rows.tolist() == [row, 4]
    assert choose(nbest, gain=gain, scale=1e6).rows.tolist() == [0, 4]


@pytest.mark.parametrize("gain", ["bleu", "chrf", "edit"])
def test_the_linear_method_finds_the_exact_choice_deep_in_a_list(make_nbest, gain):
    random, words = np.random.default_rng(0), np.array(list("abcdefghijklmnop"))
    clean = " ".join(words)
    lines = [" ".join(np.where(random.random(16) < 0.3, random.choice(words, 16), words)) for _ in range(200)]
    nbest = make_nbest([[*(line for line in lines if line != clean), clean]])
    exact, linear = (choose(nbest, gain=gain, scale=0.01, method=method) for method in ("exact", "linear"))
    assert exact.rows.tolist() == linear.rows.tolist() == [nbest.offsets[-1] - 1]
    assert linear.gains == pytest.approx(exact.gains)


def test_copies_do_not_fill_the_shortlist(make_nbest):
    # By chrF, which makes the shortlist, the commonest text comes last.
    nbest = make_nbest([["abcd"] * 40 + ["abcde"] * 40 + ["xyz"] * 41])
    assert choose(nbest, gain="operator:eq", scale=0, method="linear").rows.tolist() == [80]


@pytest.mark.parametrize(("metric", "peer"), [("bleu", BLEU()), ("chrf", CHRF())])
def test_tuning_moves_the_scale_the_way_that_helps(make_nbest, noisy_copies, metric, peer):
    references, lists = noisy_copies
    nbest, rule = make_nbest(lists), MbrRule.build()
    rendered = nbest.candidates.lines()
    tuned, choice = tune_scale(rule, nbest, rendered, [references], metric, threads=1)
    chosen = [rendered[row] for row in tuned.choose(nbest, rendered).rows]
    assert chosen == [texts[rank] for texts, rank in zip(lists, choice.ranks, strict=True)]
    _, for_first = tune_scale(rule, nbest, rendered, [nbest.first()], metric)
    assert choice.scale < typical_scale(nbest) < for_first.scale
    assert choice.score == pytest.approx(peer.corpus_score(chosen, [references]).score)


def test_threads_change_nothing(make_nbest, noisy_copies):
    nbest = make_nbest(2 * noisy_copies[1])
    one, two = (MbrRule.build().choose(nbest, nbest.candidates.lines(), threads) for threads in (1, 2))
    np.testing.assert_array_equal(one, two)


def test_synonyms_share_source_phrases_often_and_form_no_chains(table_path):
    synonyms = Synonyms.from_table(read_phrase_table(table_path))
    assert synonyms.heads == {"hound": "dog"}
    assert synonyms.unify(["Hound, HOUND hounds (hound)", ""]) == ["Dog, DOG hounds (dog)", ""]
    assert Synonyms({"犬": "狗"}).unify(["小犬跑"]) == ["小狗跑"]
    table_path.write_text("")
    assert Synonyms.from_table(read_phrase_table(table_path)).heads == {}
    table_path.write_text("Hund ||| dog ||| 1\n")
    with pytest.raises(InputError, match="first and third scores"):
        Synonyms.from_table(read_phrase_table(table_path))


@pytest.mark.parametrize(("credit", "row", "votes"), [(0, 0, 3), (0.25, 0, 3), (0.75, 2, 3.5), (1, 2, 4)])
def test_synonyms_get_their_credit(make_nbest, table_path, credit, row, votes):
    table = read_phrase_table(table_path)
    rows, gains = choose(make_nbest([SPLIT_VOTE]), table, gain="edit", scale=0, synonyms=credit)
    assert (rows[0], gains[0]) == (row, pytest.approx(votes / 7))


def test_a_stored_rule_runs_only_the_code_that_the_user_names(make_nbest, tmp_path, monkeypatch):
    source, nbest = tmp_path / "gain.py", make_nbest([OUTLIER_FIRST])
    code = "def longer(hypothesis, reference):\n    return len(hypothesis) - len(reference) - 100\n"
    source.write_text(code)
    save_model(MbrRule.build(MbrSettings(gain=f"{source}:longer")), tmp_path / "rule")
    assert str(tmp_path) not in (tmp_path / "rule/model.json").read_text()
    monkeypatch.setattr(plugins, "_allowed", {})
    rule = load_model(MbrRule, tmp_path / "rule")
    for text in (code + "# edited\n", code):
        with pytest.raises(InputError, match=r"--plugin file\.py:longer"):
            rule.choose(nbest, OUTLIER_FIRST)
        source.write_text(text)
        plugins.Plugin.named(f"{source}:longer")
    assert rule.choose(nbest, OUTLIER_FIRST).rows.tolist() == [2]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def gain(a, b):\n    return 1 / 0", "line 2: `gain` failed with ZeroDivisionError"),
        ("\ndef gain(a, b:", "line 2: `gain` failed with SyntaxError"),
        ("def gain(a, b): pass", "returned None"),
        ("def gain(a, b): return float('nan')", "returned nan"),
        ("def gain(a): pass", "cannot be a gain"),
        ("gain = 3", "cannot be a gain"),
        ("", "defines no `gain`"),
    ],
)
def test_a_faulty_function_is_explained(make_nbest, tmp_path, code, message):
    (tmp_path / "own.py").write_text(code)
    with pytest.raises(InputError, match=message):
        choose(make_nbest([["a"]]), gain=f"{tmp_path}/own.py:gain")


def test_a_function_may_come_from_an_installed_module(make_nbest):
    assert choose(make_nbest([["a", "b", "b"]]), gain="operator:eq", scale=0).rows.tolist() == [1]
    for name in ("absent.module:gain", "absent.py:gain", "operator:"):
        with pytest.raises(InputError, match=r"no module|cannot read|not the name"):
            MbrRule.build(MbrSettings(gain=name))


def test_command(make_nbest, smtflow, tmp_path, table_path):
    lists = "".join(f"{line}\n" for line in nbest_lines(make_nbest([OUTLIER_FIRST, [""], SPLIT_VOTE])))
    write_lines(tmp_path / "ref", ["the dog runs home", "", "cat"])
    tuned = smtflow("mbr", "-", "--reference", tmp_path / "ref", stdin=lists)
    assert tuned.stdout == "the dog runs home\n\ncat\n"
    near = smtflow("mbr", "--scale", 0, "--gain", "chrf", "--synonyms", 1, "--table", table_path, stdin=lists)
    assert near.stdout == "the dog runs home now\n\ndog\n"
    assert smtflow("mbr").stdout == ""
    assert "only one" in smtflow("mbr", "--scale", 1, "--reference", "ref", fails=True).stderr
    assert "both or neither" in smtflow("mbr", "--synonyms", 1, fails=True).stderr
    assert "bleu, chrf, edit" in smtflow("mbr", "--gain", "ter", fails=True).stderr
