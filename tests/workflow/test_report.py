import json
import re


def read(finished, path):
    return (finished.results / path).read_text(encoding="utf-8")


def test_the_page_shows_the_runs_own_sentences(finished):
    page = read(finished, "report.html")
    [test_set] = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    sentences = test_set["sentences"]
    assert [each["source"] for each in sentences] == read(finished, "../test.de").splitlines()
    assert [each["references"][0] for each in sentences] == read(finished, "../test.en").splitlines()
    translations = read(finished, "main/translations/animals.txt").splitlines()
    assert [each["outputs"][0] for each in sentences] == translations
    assert f"scores {finished.scores()['main', 'animals', 'final']['bleu']} BLEU" in page
    assert "not recorded" not in page
    assert not (finished.results / "seeds.tsv").exists()


def test_the_phrases_spell_the_source_and_the_final_output(finished):
    def letters(text):
        return text.replace(" ", "").lower()

    sources = read(finished, "../test.de").splitlines()
    outputs = read(finished, "main/translations/animals.txt").splitlines()
    used = json.loads(read(finished, "main/evaluate/animals/phrases.json"))
    for source, output, phrases in zip(sources, outputs, used, strict=True):
        assert letters("".join(phrase[1] for phrase in sorted(phrases))) == letters(source)
        assert letters("".join(phrase[2] for phrase in phrases)) == letters(output)


def test_the_corpus_is_analysed(finished):
    analysis = json.loads(read(finished, "main/analyse_corpus/corpus.json"))
    assert analysis["funnel"]["kept"] == analysis["train"]["sentences"] == 220
    assert {name: each["sentences"] for name, each in analysis["sets"].items()} == {"@dev": 30, "animals": 20}
    animals = analysis["sets"]["animals"]
    assert (animals["overlap"], animals["source"]["unknown_tokens"]) == ({"sources": 0, "pairs": 0}, 0)
