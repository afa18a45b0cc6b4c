import gzip
import subprocess
import sys

import pytest

from smtflow.core.errors import InputError
from smtflow.corpus.files import entry_files
from smtflow.corpus.pairs import DocumentPair, EvaluationSet, Pairs
from smtflow.corpus.reading import read_documents, read_pairs, read_test_set
from smtflow.settings.corpus import CorpusEntry

GERMAN = r"""
#. Default: "Say \"hello\""
msgid "label_hello"
msgstr "Sag „hallo“"

msgctxt "door"
msgid "Open"
msgstr "Offen"

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d Datei"
msgstr[1] "%d Dateien"

#. Default: ""
#. "Two"
#. "lines"
msgid "text_long"
msgstr "Zwei\n"
"Zeilen"

#, fuzzy
msgid "Unsure"
msgstr "Unsicher"

msgid "Untranslated"
msgstr ""

#~ msgid "Old"
#~ msgstr "Alt"
"""
ENGLISH_TEXTS = ['Say "hello"', "Open", "%d file", "%d files", "Two lines"]
GERMAN_TEXTS = ["Sag „hallo“", "Offen", "%d Datei", "%d Dateien", "Zwei Zeilen"]


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def catalog(language, body, charset="UTF-8"):
    header = rf"Language: {language}\n", rf"Content-Type: text/plain; charset={charset}\n"
    return 'msgid ""\nmsgstr ""\n"{}"\n"{}"\n\n'.format(*header) + body


def test_parallel_files(tmp_path):
    source = write(tmp_path / "a.de", "Tür\r\n\r\nzu  \r\n\r\n", "cp1252")
    entry = CorpusEntry(source=source, target=write(tmp_path / "a.en", "door\nx\nshut"), encoding="cp1252")
    assert read_pairs(entry, "de", "en") == Pairs.from_lines(["Tür", "", "zu"], ["door", "x", "shut"], source)
    assert entry_files(entry, "de", "en") == [source, tmp_path / "a.en"]


def test_a_test_set_keeps_every_line_of_every_reference(tmp_path):
    source, *targets = (write(tmp_path / name, f"{name}\n\nend\n") for name in "abc")
    expected = EvaluationSet(["a", "", "end"], [["b", "", "end"], ["c", "", "end"]])
    assert read_test_set(CorpusEntry(source=source, target=targets), "de", "en") == expected
    empty = write(tmp_path / "empty", "")
    with pytest.raises(InputError, match="no sentences"):
        read_test_set(CorpusEntry(source=empty, target=empty), "de", "en")


@pytest.mark.parametrize(("charset", "encoding"), [("UTF-8", "utf-8-sig"), ("CP1252", "cp1252")])
def test_po_in_either_direction(tmp_path, charset, encoding):
    path = tmp_path / "x.po.gz"
    path.write_bytes(gzip.compress(catalog("de_DE", GERMAN, charset).replace("\n", "\r\n").encode(encoding)))
    pairs = read_pairs(CorpusEntry(file=path), "en", "de")
    assert pairs == Pairs.from_lines(ENGLISH_TEXTS, GERMAN_TEXTS, path, [7, 11, 15, 15, 20])
    assert read_pairs(CorpusEntry(file=path), "de", "en") == pairs.swapped()


@pytest.mark.parametrize(
    ("name", "text", "languages", "message"),
    [
        ("x.po", catalog("de", GERMAN), ("fr", "en"), "Language: de"),
        ("x.po", catalog("de", GERMAN), ("de", "fr"), "cannot give de to fr"),
        ("x.po", catalog("de", GERMAN, "ASCII"), ("de", "en"), "line 9: this is not ASCII"),
        ("x.po", catalog("de", GERMAN, "runes"), ("de", "en"), "unknown charset"),
        ("x.po", catalog("de", "plain text\n"), ("de", "en"), "not a valid PO file"),
        ("x.po", 'msgid "a"\nmsgstr "T\\374r"\n', ("de", "en"), "line 2: expected one string"),
        ("x.po", 'msgid "a"\nmsgstr "b" "c"\n', ("de", "en"), "line 2: expected one string"),
        ("x.po", 'msgid "a"\nmsgid_plural "b"\nmsgstr[1] "c"\n', ("de", "en"), "line 3: expected one"),
    ],
)
def test_files_that_cannot_be_read(tmp_path, name, text, languages, message):
    with pytest.raises(InputError, match=message):
        read_pairs(CorpusEntry(file=write(tmp_path / name, text)), *languages)


def test_plural_forms_follow_the_header(tmp_path):
    rule = r'"Plural-Forms: nplurals=4; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : 3;\n"'
    forms = "".join(f'msgstr[{n}] "{form}"\n' for n, form in enumerate(["zero", "one", "two", "few"]))
    path = write(tmp_path / "x.po", f'msgid ""\nmsgstr {rule}\n\nmsgid "a"\nmsgid_plural "b"\n{forms}')
    pairs = read_pairs(CorpusEntry(file=path), "en", "ar")
    assert (pairs.source, pairs.target) == (["a", "b"], ["one", "few"])


def test_a_package_is_read_without_importing_it(tmp_path, monkeypatch):
    write(tmp_path / "shop/__init__.py", "raise RuntimeError")
    bodies = {
        "de": f'{GERMAN}\nmsgid "label_cart"\nmsgstr "Korb"\n',
        "en": 'msgid "label_cart"\nmsgstr "Cart"\n',
        "pt_BR": 'msgid "Open"\nmsgstr "Abrir"\n\nmsgid "label_hello"\nmsgstr "Diga olá"\n',
    }
    paths = {
        code: write(tmp_path / f"shop/texts/{code}/LC_MESSAGES/shop.po", catalog(code, body))
        for code, body in bodies.items()
    }
    monkeypatch.syspath_prepend(tmp_path)
    entry = CorpusEntry(package="shop.texts")
    assert read_pairs(entry, "en", "de").source == [*ENGLISH_TEXTS, "Cart"]
    assert read_pairs(entry, "de", "en").source == [*GERMAN_TEXTS, "Korb"]
    assert read_pairs(entry, "de", "pt-BR") == Pairs.from_lines(
        ["Sag „hallo“"], ["Diga olá"], paths["de"], [7]
    )
    assert entry_files(entry, "en", "de") == [paths["de"], paths["en"]]
    with pytest.raises(InputError, match=r"Choose from: pt_br\."):
        entry_files(entry, "pt", "en")
    with pytest.raises(InputError, match="not installed"):
        entry_files(CorpusEntry(package="shop.absent"), "de", "en")


def test_documents_pair_by_name(tmp_path):
    paths = [write(tmp_path / side / name, f"{side}\n\nx") for name in ("a", "b/c") for side in ("de", "en")]
    write(tmp_path / "de/.hidden", "")
    entry = CorpusEntry(source=tmp_path / "de", target=tmp_path / "en", unit="document")
    assert read_documents(entry) == [DocumentPair(n, ["de", "", "x"], ["en", "", "x"]) for n in ("a", "b/c")]
    assert entry_files(entry, "de", "en") == paths
    assert read_documents(CorpusEntry(source=paths[0], target=paths[1])) == read_documents(entry)[:1]
    write(tmp_path / "en/lone", "")
    with pytest.raises(InputError, match=r"en/lone: it has no partner .*de/lone"):
        read_documents(entry)


def test_missing_files_and_folders_are_named(tmp_path):
    with pytest.raises(InputError, match=r"x\.po: no such file"):
        entry_files(CorpusEntry(file=tmp_path / "x.po"), "de", "en")
    with pytest.raises(InputError, match="unit: document"):
        entry_files(CorpusEntry(source=tmp_path, target=tmp_path), "de", "en")


def test_pairs_survive_a_file(tmp_path):
    pairs = Pairs.concatenate(
        [Pairs.from_lines(["a", ""], ['"b', ""]), Pairs.from_lines(["c"], ["d"], "f", [9])]
    )
    pairs.save(tmp_path / "pairs.tsv")
    assert Pairs.load(tmp_path / "pairs.tsv") == Pairs(
        ["a", "", "c"], ['"b', "", "d"], ["", "", "f"], [1, 2, 9]
    )


def test_reading_imports_no_numpy():
    code = "import sys, smtflow.corpus.reading; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("written", "text"),
    [(r"T\303\274r", "Tür"), (r"\x41\42b\12c", 'A"b c'), (r"C:\\101", r"C:\101")],
)
def test_numeric_escapes_in_a_catalog_are_bytes(tmp_path, written, text):
    path = write(tmp_path / "x.po", f'msgid "a"\nmsgstr "{written}"\n')
    assert read_pairs(CorpusEntry(file=path), "de", "en").source == [text]
