import pytest

from smtflow.metrics.bleu import Bleu
from smtflow.rerank.line_oracle import oracle_sentences
from smtflow.text.glossary import Glossary
from smtflow.text.paragraphs import Paragraphs


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Das ist z. B. am 3. Mai so.", "Wirklich?", "„Ja!“"]),
        ("en-GB", ['See <a title="One. Two">example.org/a.B</a> now.', "It costs 3.50 today."]),
        ("ja", ["今日は晴れです。", "明日は雨です。"]),
        ("hi", ["यह घर है।", "वह पेड़ है।"]),
        ("xx", [""]),
    ],
)
def test_a_line_is_cut_at_its_sentence_ends_and_joins_again(language, sentences):
    line = ("" if language == "ja" else " ").join(sentences)
    paragraphs = Paragraphs.split([line, "x"], language)
    assert paragraphs.sentences == [*sentences, "x"]
    assert paragraphs.join(paragraphs.sentences) == [line, "x"]


def test_the_oracle_chooses_every_sentence_of_a_line():
    candidates = [
        ["No.", "The page is empty."],
        ["Nor this.", "The file is new."],
        ["Wrong.", "Here it is now."],
    ]
    references = [["The page is empty. The file is new.", "Here it is now."]]
    chosen = oracle_sentences(candidates, Paragraphs(["", "", ""], [0, 2, 3]), references, Bleu(), 1)
    assert chosen == [texts[1] for texts in candidates]


def test_a_translation_respects_a_glossary_if_it_holds_each_term():
    glossary = Glossary({"Ordner": "folder"})
    translations = ("Folder is empty", "The directory is empty", "The folders")
    assert [glossary.is_respected("Der Ordner ist leer", text) for text in translations] == [
        True,
        False,
        False,
    ]
    assert glossary.is_respected("Die Seite", "The page")
