import csv
import gzip
import io
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.lines import normalise
from smtflow.corpus.pairs import EvaluationSet
from smtflow.corpus.reading import read_pairs, read_test_set
from smtflow.settings.corpus import CorpusEntry

PAIRS = [("Tür, zu", "door, shut"), ("NA", "NULL")]
TSV = "Tür, zu\tdoor, shut\nNA\tNULL\n"
CSV = '"Tür, zu","door, shut"\nNA,NULL\n'
SEMICOLONS = TSV.replace("\t", ";")


def read(folder, name, text, languages=("de", "en"), **options):
    (folder / name).write_bytes(text.encode(options.get("encoding", "utf-8")))
    pairs = read_pairs(CorpusEntry(file=folder / name, **options), *languages)
    return list(zip(pairs.source, pairs.target, strict=True))


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.tsv", TSV, {}),
        ("a.TSV", f"\ufeffDE\tEN\n\n{TSV}\t\n".replace("\n", "\r\n"), {}),
        ("a.tsv", f"de\ten\n{TSV}".replace("\n", "\r"), {}),
        ("a.tsv", "en-GB\tfr\tde-DE\ndoor, shut\tx\tTür, zu\nNULL\t\tNA", {}),
        ("a.tsv", "Englisch\tDeutsch\ndoor, shut\tTür, zu\nNULL\tNA", {}),
        ("a.tsv", "text_eng\tSource (German)\ndoor, shut\tTür, zu\nNULL\tNA", {}),
        ("a.tsv", "Target\tSource text\ndoor, shut\tTür, zu\nNULL\tNA", {}),
        ("a.tsv", '"de"\t"en"\n"Tür, zu"\t"door, shut"\n"NA"\t"NULL"\n', {}),
        ("a.tsv", '"Tür,\nzu"\tdoor, shut\nNA\tNULL\n', {}),
        ("a.tsv", CSV.replace('","', '"\t"').replace("A,", "A\t"), {"quoting": True}),
        ("a.tsv", "Tür,\rzu\tdoor,\u2028shut\t\nNA\tNULL\n", {}),
        ("a.tsv", f"de\ten\n{TSV}".replace("\nNA", "\nde\ten\nNA"), {}),
        ("a.tsv", f"mine\ttheirs\n{TSV}", {"header": "true"}),
        ("a.tsv", f"Title\nMine\ttheirs\n{TSV}", {"columns": ["mine", "theirs"]}),
        ("a.tsv", "1\tdoor, shut\tTür, zu\n2\tNULL\tNA\n", {"columns": [3, 2]}),
        ("a.tsv", f"de;en\n{SEMICOLONS}", {}),
        ("a.txt", f"de\ten\n{TSV}", {"encoding": "utf-16"}),
        ("a.csv", CSV, {}),
        ("a.csv", SEMICOLONS, {"encoding": "cp1252"}),
        ("a.csv", f"sep=;\nde;en\n{SEMICOLONS}", {}),
        ("a.csv", f"My glossary;\nde;en\n;\n{SEMICOLONS};\n", {}),
        ("a.csv", f"Made by,Ada\n,\nde,en\n{CSV}", {}),
        ("a.csv", f"Made by,Ada\nde,en\n{CSV}", {"header": 2}),
        ("a.csv", ',de,en,\n0,"Tür,\r\nzu", "door, shut",\n1,NA,NULL,\n', {}),
        ("a.dat", CSV, {"format": "csv"}),
        ("a.de-en", "Tür, zu ||| door, shut\n\nNA|||NULL\n", {}),
        ("a.jsonl", '{"id": 1, "de": "Tür,\\nzu", "en": "door, shut"}\n\n{"en": "NULL", "de": "NA"}', {}),
        ("a.txt", "".join(f'{{"translation": {{"de-DE": "{a}", "en": "{b}"}}}}\n' for a, b in PAIRS), {}),
        ("a.jsonl", "".join(f'{{"q": "{a}", "a": "{b}"}}\n' for a, b in PAIRS), {"columns": ["q", "a"]}),
    ],
)
def test_every_form_gives_the_clean_pairs(tmp_path, name, text, options):
    assert read(tmp_path, name, text, **options) == PAIRS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"Ja"\t"Yes"\nNein\tNo\n', [('"Ja"', '"Yes"'), ("Nein", "No")]),
        ('"Ja\tYes\nNein"\tNo\n', [('"Ja', "Yes"), ('Nein"', "No")]),
        ('"Ja", sagt er\t5" disk\n', [('"Ja", sagt er', '5" disk')]),
        ('"""Ja"", sagt er"\t"5"" disk"\n', [('"Ja", sagt er', '5" disk')]),
        ("a ||| b\t<s> &amp;\nc\t\n", [("a ||| b", "<s> &amp;"), ("c", "")]),
    ],
)
def test_quotes_in_tsv_are_text_unless_a_spreadsheet_wrote_them(tmp_path, text, expected):
    assert read(tmp_path, "a.tsv", text) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "de,en\na,b\nTür, zu,door\n", "line 3: expected 2 cells"),
        ("a.csv", "de,en,note\nTür, zu,door,\n", "line 2: expected 3 cells"),
        ("a.csv", 'de,en\na,b\n"c,d\ne,f\n', "line 3: a cell that starts with"),
        ("a.csv", "a,b;c\nd;e,f\n", "line 1: cells could end at ',' or at ';'"),
        ("a.csv", "Made by,Ada\nde,en\na,b\n", "line 1: this may be a pair.*`header: 2`"),
        ("a.tsv", "a\tb\nbroken\nline\tc\n", "line 2: expected 2 cells"),
        ("a.tsv", "1\ta\tb\n", "line 1: there are 3 columns.*`columns`"),
        ("a.tsv", "\ta\tb\nc\td\te\n", "line 2: this row has text in a third column"),
        ("a.tsv", "fr\ten\nx\ty\n", "line 1: .* looks like a header"),
        ("a.tsv", "de\ten-US\ten-GB\na\tb\tc\n", "line 1: several columns stand for en"),
        ("a.tsv", "de\ten\na\tb\nen\tde\nc\td\n", "line 3: the columns change places"),
        ("a.tsv", 'a\tb\n"c, d"\te\n', "line 2: the quotes around this cell"),
        ("a.txt", "a ||| b\nc ||| d ||| e\n", "line 2: expected one"),
        ("a.txt", "one language only\n", "Set `format`"),
        ("a.jsonl", '{"de": "a", "en": "b"}\n{"de": "c"}\n', "line 2: no key stands for en"),
        ("a.jsonl", '{"de": "a", "en": ["b"]}\n', "line 1: `en` does not hold text"),
        ("a.jsonl", '{"de": "a", "de": "b", "en": "c"}\n', "line 1: a key stands twice"),
        ("a.jsonl", '{"de": "\\ud83d", "en": "b"}\n', "line 1: `de` has an escape"),
        ("a.json", '[\n{"de": "a", "en": "b"}]\n', "line 1: this is not JSON"),
    ],
)
def test_doubt_stops_at_its_line(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, text)


def test_two_varieties_of_one_language(tmp_path):
    assert read(tmp_path, "a.csv", "en_GB,en\ncolour,color\n", ("en", "en-GB")) == [("color", "colour")]


CELL = st.text('xä ,;"\t\n|', max_size=6).map(lambda text: f"{text}x")


@given(st.lists(st.tuples(CELL, CELL), max_size=4), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_comes_back(tmp_path, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("de", "en"), *rows])
    assert read(tmp_path, "a.csv", text.getvalue()) == [tuple(map(normalise, row)) for row in rows]


def test_a_compressed_test_set(tmp_path):
    (tmp_path / "a.csv.xz").write_bytes(lzma.compress(CSV.encode()))
    expected = EvaluationSet(["Tür, zu", "NA"], [["door, shut", "NULL"]])
    assert read_test_set(CorpusEntry(file=tmp_path / "a.csv.xz"), "de", "en") == expected


def test_the_command(tmp_path, smtflow):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(f"de,en\n{CSV}allein,\n".encode()))
    done = smtflow("import", tmp_path / "a.csv.gz", "--source", "de", "--target", "en")
    assert (done.stdout, done.stderr) == (TSV, "left out 1 of 3 pairs: a side is empty\n")
    piped = "import", "-", "--source", "en", "--target", "de", "--format", "csv", "--columns"
    assert smtflow(*piped, "2,1", stdin=CSV).stdout == "door, shut\tTür, zu\nNULL\tNA\n"
    assert "two different columns" in smtflow(*piped, "2", fails=True).stderr
