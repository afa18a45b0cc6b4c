import csv

import pytest

from smtflow.corpus.pairs import EvaluationSet, Pairs
from smtflow.corpus.prepare import TokenizedPairs, finish_corpus, prepare_corpus, tokenize_pairs
from smtflow.settings.prepare import PrepareSettings

GERMAN = [f"Der Zug {n} fährt heute sehr spät ab." for n in range(40)]
ENGLISH = [f"Train {n} leaves very late today." for n in range(40)]
HINDI = [f"गाड़ी {n} आज बहुत देर से जाएगी।" for n in range(40)]
JAPANESE = [f"{n}番の{'電車' if n % 10 else 'バス'}は今日遅れます。" for n in range(40)]
SENTENCE = "Please close the door behind you."


def reason(sources, targets, source, target, **settings):
    pairs = Pairs.from_lines([*sources, source], [*targets, target])
    dropped = prepare_corpus(pairs, PrepareSettings(**settings)).dropped
    assert dropped.pairs.lines in ([], [len(pairs)])
    return "".join(dropped.reasons)


def test_a_copied_sentence_is_dropped_unless_the_filter_is_off():
    assert reason(GERMAN, ENGLISH, SENTENCE, SENTENCE) == "untranslated"
    assert reason(GERMAN, ENGLISH, SENTENCE, SENTENCE, drop_untranslated=False) == ""


@pytest.mark.parametrize(
    "text",
    [
        "OK",
        "Status",
        "git commit",
        "Johann Wolfgang von Goethe Institut",
        "https://example.org/a/long/path/to/it",
        "%s {name} ${count} <b> </b> {other} 1 2 3 4",
    ],
)
@pytest.mark.parametrize("sources", [GERMAN, HINDI, JAPANESE], ids=["de", "hi", "ja"])
def test_what_needs_no_translation_stays(sources, text):
    assert reason(sources, ENGLISH, text, text) == ""


def test_copies_are_dropped_though_they_are_most_of_the_corpus():
    pairs = Pairs.from_lines(GERMAN[:5] + ENGLISH, ENGLISH[:5] + ENGLISH)
    assert prepare_corpus(pairs, PrepareSettings()).dropped.counts == {"untranslated": 40}


def test_between_varieties_of_one_language_copies_are_translations():
    assert reason(ENGLISH, ENGLISH, "Pick the color that you like.", "Pick the colour that you like.") == ""
    assert reason(ENGLISH, ENGLISH, "Color", "Colour") == ""


@pytest.mark.parametrize(
    ("usual", "line", "expected"),
    [
        (HINDI, "Shut the door when you leave.", "wrong_script"),
        (JAPANESE, "Shut the door when you leave.", "wrong_script"),
        (GERMAN, "Пожалуйста, закройте за собой дверь.", "wrong_script"),
        (GERMAN, "出るときはドアを閉めてください。", "wrong_script"),
        (GERMAN, "Er sagte: закройте за собой эту дверь.", ""),
        (HINDI, "git push origin main चलाएँ।", ""),
        (JAPANESE, "インターネットエクスプローラー", ""),
    ],
)
def test_a_script_is_judged_against_its_own_side(usual, line, expected):
    assert reason(usual, ENGLISH, line, SENTENCE) == reason(ENGLISH, usual, SENTENCE, line) == expected
    assert reason(usual, ENGLISH, line, SENTENCE, drop_wrong_script=False) == ""


def test_a_language_may_be_written_in_two_scripts():
    serbian = ["Voz danas polazi veoma kasno."] * 28 + ["Воз данас полази веома касно."] * 12
    assert reason(serbian, ENGLISH, "Молим вас затворите врата за собом.", SENTENCE) == ""


def test_overlap_is_dropped_only_on_request_and_by_either_side():
    pairs = Pairs.from_lines(GERMAN, ENGLISH)
    sets = [
        EvaluationSet([GERMAN[2].upper()], [["Other."]]),
        EvaluationSet(["Neu.", ""], [["New.", ""], [ENGLISH[6], ""]]),
    ]
    assert prepare_corpus(pairs, PrepareSettings(), named_sets=sets).dropped.counts == {}
    dropped = prepare_corpus(pairs, PrepareSettings(drop_overlap=True), named_sets=sets).dropped
    assert (dropped.pairs.lines, dropped.counts) == ([3, 7], {"overlap": 2})


def test_a_slice_of_only_faulty_pairs_is_judged_against_the_whole():
    pairs = Pairs.from_lines([*HINDI, SENTENCE, SENTENCE], [*ENGLISH, SENTENCE, ENGLISH[0]])
    parts = [tokenize_pairs(pairs.slice(*ends), PrepareSettings()) for ends in ((0, 40), (40, 42))]
    corpus = finish_corpus(pairs, TokenizedPairs.concatenate(parts), PrepareSettings())
    assert corpus.dropped.reasons == ["untranslated", "wrong_script"]


def test_no_cell_is_a_formula_or_opens_a_quote(tmp_path):
    lines = ["=SUM(1)", " +1", "-2", "@A1", '"Go', "'tis", 'a "b', "\t=1", "plain"]
    pairs = Pairs.from_lines([*GERMAN, *lines], [*ENGLISH, *[""] * len(lines)], "=origin")
    dropped = prepare_corpus(pairs, PrepareSettings()).dropped
    dropped.save(tmp_path / "dropped.tsv")
    with (tmp_path / "dropped.tsv").open(newline="") as stream:
        rows = list(csv.DictReader(stream, dialect="excel-tab"))
    cells = ["'=SUM(1)", "'+1", "'-2", "'@A1", "'\"Go", "''tis", 'a "b', "'=1", "plain"]
    assert [(row["origin"], row["source"]) for row in rows] == [("'=origin", cell) for cell in cells]
    dropped.pairs.save(tmp_path / "pairs.tsv")
    assert Pairs.load(tmp_path / "pairs.tsv").source == [line.strip() for line in lines]


def test_the_command_drops_what_overlaps_the_sets_that_it_is_given(smtflow, tmp_path):
    for name, lines in {"de": GERMAN, "en": ENGLISH, "dev.de": GERMAN[:2], "dev.en": ENGLISH[1:3]}.items():
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
    command = ("prepare-corpus", "de", "en", "-o", "out", "--drop-overlap")
    assert "--named-set" in smtflow(*command, cwd=tmp_path, fails=True).stderr
    assert "dropped: 3 overlap" in smtflow(*command, "--named-set", "dev.de", "dev.en", cwd=tmp_path).stderr
