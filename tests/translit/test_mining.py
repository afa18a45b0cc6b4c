import random
import subprocess
import sys

import numpy as np
import pytest

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.text import Bitext, Text
from smtflow.settings.translit import JointSettings, MiningSettings
from smtflow.text.scripts import in_script, scripts_differ, usual_script
from smtflow.translit.alignment import build_grids, expect
from smtflow.translit.joint import train_joint
from smtflow.translit.linked_words import linked_words
from smtflow.translit.mining import mine_pairs

SYLLABLES = ["ka", "ki", "ko", "ma", "mi", "mo", "ra", "ri", "ro", "na", "ni", "no", "a", "i", "o"]
KATAKANA = dict(zip(SYLLABLES, "カキコマミモラリロナニノアイオ", strict=True))
CYRILLIC = {s: s.translate(str.maketrans("kmrnaio", "кмрнаио")) for s in SYLLABLES}


def corpus(spelling, names, others, gap=""):
    """A word a sentence: `names` transliterations, then `others` unrelated pairs. Also returns the former."""
    rng = random.Random(0)
    words = [rng.choices(SYLLABLES, k=rng.randint(4, 6)) for _ in range(names + others)]
    foreign = words[:names] + [rng.choices(SYLLABLES, k=len(word)) for word in words[names:]]
    sources = [gap.join(spelling[syllable] for syllable in word) for word in foreign]
    targets = ["".join(word).title() for word in words]
    links = Links.from_pairs([(place, 0) for place in range(len(line.split()))] for line in sources)
    gold = {
        (source.replace(" ", ""), target) for source, target in zip(sources, targets[:names], strict=False)
    }
    return Bitext.from_lines(sources, targets), links, gold


def test_the_usual_script_is_that_of_most_letters():
    assert usual_script(Text.from_lines(["Москва и NATO 1234567890", "a b c"])) == "CYRILLIC"
    assert scripts_differ(Bitext.from_lines(["राम ने कहा"], ["Ram said"]))
    assert not scripts_differ(Bitext.from_lines(["çığ düştü"], ["snow fell"]))
    assert not scripts_differ(Bitext.from_lines(["カ メ ラ で す"], ["相 机"]))
    assert not scripts_differ(Bitext.from_lines(["12 !"], ["twelve"]))
    assert not scripts_differ(Bitext.from_lines([], []))


def test_a_word_is_in_a_script_only_as_a_whole():
    assert in_script("सख्\u200dती", "DEVANAGARI") and in_script("コーヒー", "CJK")
    assert in_script("O'Neil", "LATIN") and in_script("Hawaiʻi", "LATIN")
    assert not any(in_script(word, "LATIN") for word in ("", "%s", "<s>", "B52", "a.org", "Мoscow", "дом"))
    assert not in_script("12", "")


def test_scripts_load_no_compiler():
    code = "import sys, smtflow.text.scripts; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("source", "target", "links", "expected"),
    [
        ("дом кот сад", "cat house the garden", "0-1 1-0 2-2 2-3", {("дом", "house"), ("кот", "cat")}),
        ("дом кот", "cat", "0-0 1-0", set()),
        ("большой NATO 12 я", "big NATO 12 me", "0-0 1-1 2-2 3-3", {("большой", "big")}),
        ("の カ メ ラ ー を", "camera", "1-0 3-0", {("カメラー", "camera")}),
        ("ト ー ム リ ー", "Tom Lee", "0-0 2-0 3-1 4-1", {("トーム", "Tom"), ("リー", "Lee")}),
        ("ト リ ム ー", "Tom Lee", "0-0 2-0 1-1 3-1", set()),
        ("カ メ ラ を", "camera", "0-0 3-0", set()),
        ("ト ム\nリ ー", "Tom\nLee", "0-0\n", {("トム", "Tom")}),
        ("\n", "\n", "\n", set()),
    ],
)
def test_candidates_are_linked_one_to_one(source, target, links, expected):
    bitext = Bitext.from_lines(source.split("\n"), target.split("\n"))
    links = Links.from_lines(links.split("\n"))
    assert set(linked_words(bitext, links, 10)) == expected
    mirrored = Links(links.values[:, ::-1], links.offsets)
    assert {pair[::-1] for pair in linked_words(bitext.swapped(), mirrored, 10)} == expected


def test_a_pair_counts_by_its_posterior():
    (grids,), symbols, _ = build_grids(Bitext.from_lines(["a b"], ["x y z"]), [(0, 1)], 0, 3)
    probabilities = np.full(len(symbols), 0.1)
    whole, likelihoods = expect(grids, probabilities, np.array([-np.inf]))
    assert np.exp(likelihoods) == pytest.approx([4 * 0.1**2])
    assert expect(grids, probabilities, likelihoods + np.log(3))[0] == pytest.approx(whole / 4)


@pytest.mark.parametrize(("spelling", "gap"), [(CYRILLIC, ""), (KATAKANA, " ")])
def test_names_are_found_among_other_pairs(spelling, gap):
    bitext, links, gold = corpus(spelling, 150, 600, gap)
    mined = mine_pairs(bitext, links, threads=1)
    assert len(gold & set(mined)) >= 0.95 * max(len(gold), len(mined))
    assert mine_pairs(bitext, links, threads=3) == mined
    word = "".join(spelling[syllable] for syllable in ("mi", "ra", "no"))
    assert train_joint(mined, JointSettings(epochs=0)).transliterate([word])[0][0].text == "Mirano"


@pytest.mark.parametrize("size", [0, 1, 20, 600])
def test_unrelated_words_give_nothing(size):
    han = {syllable: chr(0x4E00 + number) for number, syllable in enumerate(SYLLABLES)}
    assert mine_pairs(*corpus(CYRILLIC, 0, size)[:2]) == []
    assert mine_pairs(*corpus(han, 0, size, " ")[:2]) == []


def test_the_work_is_bounded():
    bitext, links, _ = corpus(CYRILLIC, 300, 0)
    every_third = set(zip(bitext.source.lines()[::3], bitext.target.lines()[::3], strict=True))
    mined = mine_pairs(bitext, links, MiningSettings(max_sentences=100))
    assert len(mined) > 90 and set(mined) <= every_third
    assert 70 < len(mine_pairs(bitext, links, MiningSettings(max_candidates=80))) <= 80


def test_links_outside_the_text_are_refused():
    with pytest.raises(InputError, match="outside"):
        mine_pairs(Bitext.from_lines(["дом"], ["house"]), Links.from_lines(["0-1"]))


def test_command(smtflow, tmp_path):
    bitext, links, _ = corpus(KATAKANA, 100, 100, " ")
    for name, side in ("ja", bitext.source), ("en", bitext.target), ("links", links):
        (tmp_path / name).write_text("\n".join(side.lines()), encoding="utf-8")
    smtflow("transliterate", "mine", "ja", "en", "links", "-o", "pairs.tsv", cwd=tmp_path)
    lines = (tmp_path / "pairs.tsv").read_text(encoding="utf-8").splitlines()
    assert lines and lines == ["\t".join(pair) for pair in mine_pairs(bitext, links)]
