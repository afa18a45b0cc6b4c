import json
import subprocess
import sys

import pytest
import sacrebleu

from smtflow.core.errors import InputError
from smtflow.metrics.f1 import NgramF1
from smtflow.metrics.score import score
from smtflow.settings.evaluate import EvaluateSettings

HYPOTHESES = ["The boat left the harbour at dawn.", "", "Nobody saw it go."]
FIRST = ["The ship left the harbour at dawn.", "It rained.", "No one saw it go."]
SECOND = ["The boat left port at sunrise.", "Rain fell.", "Nobody saw it leave."]


def test_scores_are_sacrebleus():
    scores = score(HYPOTHESES, [FIRST, SECOND])
    assert scores.bleu == sacrebleu.corpus_bleu(HYPOTHESES, [FIRST, SECOND]).score
    assert scores.chrf == sacrebleu.corpus_chrf(HYPOTHESES, [FIRST, SECOND]).score
    assert scores.length_ratio == 13 / 16
    assert scores.bleu_signature.startswith("nrefs:2|case:mixed|eff:no|tok:13a|smooth:exp")


def test_an_empty_hypothesis_scores_nothing():
    scores = score([""], [["Some words stand here."]])
    assert (scores.bleu, scores.chrf, scores.length_ratio) == (0, 0, 0)


@pytest.mark.parametrize(("language", "name"), [("zh-Hans", "zh"), ("ja_JP", "char"), ("TH", "char")])
def test_unspaced_languages_get_a_fitting_tokeniser(language, name):
    scores = score(["今天天气很好"], [["今天天气很冷"]], language=language)
    assert f"tok:{name}|" in scores.bleu_signature
    assert scores.bleu == pytest.approx(100 * (5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** 0.25)


def test_case_can_be_ignored():
    scores = score([line.upper() for line in FIRST], [FIRST], EvaluateSettings(lowercase=True))
    assert (scores.bleu, scores.chrf) == pytest.approx((100, 100))


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (HYPOTHESES, FIRST, "list of lists"),
        (HYPOTHESES, [], "list of lists"),
        (HYPOTHESES, [FIRST, SECOND[:2]], "reference 2 has 2 sentences"),
        (HYPOTHESES, list(zip(FIRST, SECOND, strict=True)), "reference 1 has 2 sentences"),
        ("abc", [FIRST], "list of strings"),
        ([], [[]], "no sentences"),
    ],
)
def test_wrong_shapes_are_errors(hypotheses, references, message):
    with pytest.raises(InputError, match=message):
        score(hypotheses, references)


def test_scoring_imports_no_numba():
    code = "import sys, smtflow.cli.score, smtflow.metrics.score; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_command(smtflow, tmp_path):
    for name, lines in (("a", FIRST), ("b", SECOND), ("short", FIRST[:2])):
        (tmp_path / name).write_text("\n".join(lines))
    expected, text = score(HYPOTHESES, [FIRST, SECOND]), "\n".join(HYPOTHESES)
    printed = smtflow("score", "-", "a", "b", "--json", stdin=text, cwd=tmp_path).stdout
    f1, precision, recall = NgramF1()(HYPOTHESES, [FIRST, SECOND])
    added = {"f1": f1, "f1_precision": precision, "f1_recall": recall, "f1_order": 4}
    assert json.loads(printed) == vars(expected) | added
    assert smtflow("score", "a", "a", cwd=tmp_path).stdout.startswith("BLEU 100.00  nrefs:1|")
    assert "a has 3 lines but short has 2" in smtflow("score", "a", "short", cwd=tmp_path, fails=True).stderr
