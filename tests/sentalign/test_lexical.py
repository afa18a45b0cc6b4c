import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.align.training import align_words
from smtflow.core.errors import InputError
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.sentalign.alignment import SentenceModel, align_sentences, align_with_model, fit_model
from smtflow.sentalign.anchors import _heaviest_chain
from smtflow.sentalign.evidence import directions, find_matches, log_ratio, score_runs
from smtflow.sentalign.known_words import load_known_words, read_word_list
from smtflow.sentalign.word_pairs import WordPairs, look_alikes
from smtflow.sentalign.words import Stems, stemmed
from smtflow.settings.align import AlignSettings
from smtflow.settings.sentalign import SentenceAlignOptions, SentenceAlignSettings

SETTINGS = SentenceAlignSettings()
WORDS = ["".join(letters) for letters in product("bdfgklmn", "aeiou", "prst", "aeo")]
IDEOGRAPHS = [chr(0x4E00 + word) for word in range(len(WORDS))]
SIDE = st.lists(st.text("123 ", max_size=70), min_size=1, max_size=7)
ANIMALS = {
    "Hund": "dog",
    "Katze": "cat",
    "Pferd": "horse",
    "Vogel": "bird",
    "Ziege": "goat",
    "Igel": "hedgehog",
}


def translation(shapes, seed=0):
    """A document in made-up words and unspaced ideographs, with beads of these shapes; and those beads."""
    random, source, target, beads = np.random.default_rng(seed), [], [], []
    for height, width in shapes:
        size = random.integers(5, 25, max(height, width)).sum()
        words = (len(WORDS) * random.random(size) ** 2).astype(int)
        beads.append((range(len(source), len(source) + height), range(len(target), len(target) + width)))
        if height:
            source += [" ".join(WORDS[word] for word in part) for part in np.array_split(words, height)]
        if width:
            parts = np.array_split(random.permutation(words), width)
            target += ["".join(IDEOGRAPHS[word] for word in part) for part in parts]
    return (source, target), beads


def align(document, settings=SETTINGS, known=None):
    return [bead[:2] for bead in align_sentences([document], settings, known=known)[0]]


def listed(pairs, source, target):
    source, target = Stems.of([source]).words, Stems.of([target]).words
    found = pairs.among(source, target)
    return {(source[one], target[other]) for one, other in zip(found.sources, found.targets, strict=True)}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("L'Expédition de 1956, «8848m»", 'l \' exped de 1956 , " 8848 m "'),
        ("İSTANBUL ırmak", "istan irmak"),
        ("東京タワーは３３３ｍ。", "東 京 タワ ワー ーは 333 m ."),
        ("परमेश्वर ने १२", "परमेश ने 12"),
        ("<s> ||| \u0301\n", "< s > | | |"),
    ],
)
def test_stems(sentence, expected):
    assert stemmed([sentence]).lines() == [expected]


@given(SIDE, SIDE, st.integers(0, 7))
def test_run_scores_equal_the_formula(source, target, first):
    texts = Stems.of(source), Stems.of(target)
    matches = find_matches(*texts, [look_alikes(texts[0].words, texts[1].words)])
    links = {texts[0].words[stem]: count for stem, count in zip(matches.sources, matches.links, strict=True)}
    counts = [Counter(" ".join(side).split()) for side in (source, target)]
    ends = range(min(first, len(source)), len(source) + 1)
    window = np.zeros(len(ends), np.int64), np.full(len(ends), len(target) + 1)
    scores = score_runs(directions(*texts, matches)[0], ends[0], *window)
    for end, size, sentence in product(ends, range(1, 5), range(len(target))):
        run, expected = " ".join(source[max(end - size, 0) : end]).split(), 0.0
        for word in filter(links.get, target[sentence].split()):
            gain = run.count(word) * counts[0].total() / counts[0][word] / (len(run) + 5)
            expected += math.log(1 + (gain - 1) * links[word] / counts[1][word])
        assert log_ratio(scores, end, size, sentence + 1, 1) == pytest.approx(expected, abs=1e-3)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 9)), max_size=20))
def test_the_heaviest_chain_equals_a_quadratic_search(points):
    best = []
    for column, weight in points:
        best.append(
            weight + max((t for t, (c, _) in zip(best, points, strict=False) if c < column), default=0)
        )
    columns, weights = np.array([(0, 0), *points]).T.copy()
    totals = weights.astype(float)
    last = _heaviest_chain(columns, totals, np.zeros(11, np.int64), np.zeros(len(columns), np.int64))
    assert totals[last] == max(best, default=0)


def test_every_shape_is_found_between_scripts():
    rare = [(1, 2), (2, 1), (1, 0), (0, 1), (2, 2), (1, 3), (3, 1), (2, 3), (3, 2), (1, 4), (4, 1), (3, 3)]
    document, beads = translation([shape for last in rare for shape in [(1, 1)] * 50 + [last]])
    assert align(document) == beads


@pytest.mark.parametrize("omission", [(1, 0), (0, 1)])
def test_a_long_omission_is_crossed(omission):
    document, beads = translation([(1, 1)] * 300 + [omission] * 400 + [(1, 1)] * 300)
    assert align(document) == beads


@pytest.mark.parametrize("distinct", [1, 20])
def test_repetitive_text_comes_back_one_to_one(distinct):
    (source, target), _ = translation([(1, 1)] * distinct)
    document = source * (2000 // distinct), target * (2000 // distinct)
    assert align(document) == [(range(line, line + 1),) * 2 for line in range(2000)]


def test_a_pair_seen_once_teaches_nothing():
    others = [str(number) for number in range(20)]
    beads = Bitext(stemmed(["a b", "a c", "a d", "x", *others]), stemmed(["e f", "e g", "e h", "y", *others]))
    assert listed(WordPairs.learn(beads), "a b x", "e f y") == {("a", "e")}


def test_a_mismatched_document_gets_little_confidence():
    (source, target), (other, _) = (translation([(1, 1)] * size, size)[0] for size in (400, 60))
    related, unrelated = align_sentences([(source, target), (other, target[:60])], SETTINGS)
    assert related.confidences.min() > 0.9
    assert sum(bead.confidence > 0.9 for bead in unrelated if bead.source and bead.target) <= 3


def test_a_stored_model_gives_each_document_the_same_beads(tmp_path):
    documents = [translation([(1, 1), (1, 1), (2, 1)] * 10, seed)[0] for seed in range(5)]
    known = WordPairs.from_words([(WORDS[0], IDEOGRAPHS[0])])
    save_model(fit_model(documents, SETTINGS, 1, known), tmp_path / "model")
    model = load_model(SentenceModel, tmp_path / "model")
    for document, together in zip(documents, align_sentences(documents, SETTINGS, 3, known), strict=True):
        (alone,) = align_with_model([document], model, SETTINGS, 1)
        assert np.array_equal(alone.cuts, together.cuts)
        assert np.array_equal(alone.confidences, together.confidences)


def test_settings_fix_the_model():
    documents = [translation([(1, 1)] * 20)[0]]
    narrow, wide = (
        fit_model(documents, SentenceAlignSettings(ratio=0.3, variance=variance)).lexical.beads
        for variance in (1, 4)
    )
    assert (narrow.ratio, wide.spread) == (0.3, pytest.approx(2 * narrow.spread))


@pytest.mark.parametrize("stem_length", [0, 3, 5])
def test_a_saved_aligner_gives_its_pairs(tmp_path, stem_length):
    pairs = [
        (f"{one} {other}", f"{ANIMALS[one]} {ANIMALS[other]}") for one, other in product(ANIMALS, repeat=2)
    ]
    settings = AlignSettings(models=("ibm1",), ibm1_iterations=5, stem_length=stem_length)
    save_model(
        align_words(Bitext.from_lines(*zip(*pairs, strict=True)), settings).aligner, tmp_path / "aligner"
    )
    known = load_known_words(aligner=tmp_path / "aligner")
    assert listed(known, "Pferde Igel Maus", "hedgehogs horses mice") == {
        ("pferd", "horse"),
        ("igel", "hedge"),
    }


def test_the_command_takes_a_word_list(smtflow, tmp_path):
    german, english = list(ANIMALS), list(ANIMALS.values())
    write_lines(tmp_path / "de", [f"{word} {word} {word}".ljust(26, "x") for word in german])
    write_lines(tmp_path / "en", [f"{word} {word} {word} ".ljust(28, "y") for word in english[1:]])
    write_lines(tmp_path / "words", map("\t".join, ANIMALS.items()))
    smtflow("align-sentences", "de", "en", "--presplit", "--word-list", "words", "-o", "beads", cwd=tmp_path)
    beads = [line.rpartition(":")[0] for line in read_lines(tmp_path / "beads")]
    assert beads == ["[0]:[]", *(f"[{line + 1}]:[{line}]" for line in range(5))]


def test_word_lists_as_people_write_them(tmp_path):
    (tmp_path / "words").write_bytes('\ufeffHund dog\r\n\r\n"zu Hause"\tat home\t0.9\r\n'.encode())
    assert read_word_list(tmp_path / "words") == [("Hund", "dog"), ("zu Hause", "at home")]


@pytest.mark.parametrize(
    "text", ["", "Hund,dog", "Hund\tdog\rKatze\tcat", "Hund\t", "zu Hause at home", "a\t" + "b " * 200]
)
def test_a_bad_word_list_is_refused(tmp_path, text):
    (tmp_path / "words").write_text(text)
    with pytest.raises(InputError, match="words"):
        read_word_list(tmp_path / "words")


@pytest.mark.parametrize(("pair", "warns"), [(("Hund", "dog"), False), (("dog", "Hund"), True)])
def test_known_words_the_wrong_way_round_get_a_warning(caplog, pair, warns):
    align((["Ein Hund."], ["A dog."]), known=WordPairs.from_words([pair]))
    assert ("hardly fit" in caplog.text) == warns


def test_known_words_are_never_ignored():
    with pytest.raises(ValueError, match="not both"):
        SentenceAlignOptions(aligner="a", word_list="b")
    with pytest.raises(ValueError, match="lexical"):
        SentenceAlignOptions(method="gale-church", word_list="b")
    with pytest.raises(InputError, match="lexical"):
        align((["a"], ["b"]), SentenceAlignSettings(method="gale-church"), WordPairs.from_words([("a", "b")]))
