"""Chinese to Japanese, with no setting but the languages, from a corpus that has some faulty pairs."""

import itertools
import random

import pytest

SUBJECTS = {
    "狗": "犬は",
    "猫": "猫は",
    "老师": "先生は",
    "学生": "学生は",
    "医生": "医者は",
    "孩子": "子供は",
}
TIMES = {"今天": "今日", "明天": "明日", "每天": "毎日"}
PLACES = {"在公园": "公園で", "在家": "家で", "在酒店": "ホテルで"}
VERBS = {"睡觉。": "寝ます。", "跑步。": "走ります。", "等待。": "待ちます。"}
FAULTY = [("=今天的天气非常好啊。",) * 2, ("狗今天在家睡觉。", "the dog sleeps at home today")]

CONFIG = """source: zh
target: ja
corpus:
  train: [{source: train.zh, target: train.ja}]
  test: {own: {source: test.zh, target: test.ja}}
prepare: {drop_overlap: true}
decode: {nbest: 10}
"""


@pytest.fixture(scope="module")
def unspaced(new_project):
    project = new_project("unspaced")
    choices = itertools.product(*(words.items() for words in (SUBJECTS, TIMES, PLACES, VERBS)))
    pairs = [tuple(map("".join, zip(*choice, strict=True))) for choice in choices]
    random.Random(0).shuffle(pairs)
    for name, chosen in (("train", pairs[8:] + FAULTY), ("test", pairs[:10])):
        for language, side in zip(("zh", "ja"), zip(*chosen, strict=True), strict=True):
            (project.folder / f"{name}.{language}").write_text("\n".join(side), encoding="utf-8")
    (project.folder / "config.yaml").write_text(CONFIG)
    project.run()
    return project


def test_the_translations_are_right_with_no_spaces_and_scored_by_character(unspaced):
    translations = (unspaced.results / "main/translations/own.txt").read_text(encoding="utf-8")
    assert translations.splitlines() == (unspaced.folder / "test.ja").read_text(encoding="utf-8").split()
    row = unspaced.scores()["main", "own", "final"]
    assert (row["bleu"], "tok:char" in row["bleu_signature"]) == ("100.00", True)


def test_the_report_names_each_reason(unspaced):
    page = (unspaced.results / "report.html").read_text(encoding="utf-8")
    for explanation in ("a copy of the source", "not in its usual script", "in a named dev or test set"):
        assert explanation in page
    assert ">=今天的天气非常好啊。<" in page
