import codecs
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from translate.storage.pypo import pofile

from smtflow.catalogs.fill import is_catalog
from smtflow.catalogs.layout import blocks, laid_out
from smtflow.core.errors import InputError
from smtflow.text.glossary import Glossary

GERMAN = "nplurals=2; plural=(n != 1);"
NOTE = "# smtflow: exact match from the translation memory"


def header(charset="UTF-8", language="de", rule=GERMAN):
    fields = [f"Content-Type: text/plain; charset={charset}", f"Language: {language}"]
    fields += [f"Plural-Forms: {rule}"] if rule else []
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n"


def last_entry(content):
    return pofile.parsestring(content).units[-1]


# Lines that start with - are only in the input, and those with + only in the output.
CHANGES = rf"""#  an odd   comment
msgid "Done"
msgstr ""
"Fer"
  "tig"

#, fuzzy
msgid "Guess"
msgstr "Geraten"

+{NOTE}
#: a.c:1
msgid "Save"
-msgstr ""
+msgstr "Speichern"

+{NOTE}
+#, fuzzy
msgctxt "football"
msgid "Save"
-msgstr ""
+msgstr "Speichern"

#, fuzzy
#~ msgid "Old"
#~ msgstr ""

#: a.c:2
-#, c-format
+#, fuzzy, c-format
msgid ""
"\n  Open "
"\"%s\"\n"
-msgstr ""
-""
+msgstr ""
+"\n"
+"  öffne \"%s\"\n"
+#, fuzzy
#| msgid "A file"
msgid "File\tone:\nthe\nfiles "
-msgstr ""
+msgstr ""
+"Datei\teine:\n"
+"die\n"
+"Dateien "

#, fuzzy
msgid "File"
-msgstr ""
+msgstr "Datei"

#. Default: "Open the file"
+#, fuzzy
msgid "label_open"
-msgstr ""
+msgstr "öffne die Datei"

+{NOTE}
msgid "Stop.\nTry again later."
-msgstr ""
+msgstr ""
+"Bitte halten Sie an.\n"
+"Später erneut."

-#, c-format
+#, fuzzy, c-format
msgid "%s of %d"
-msgstr ""
+msgstr "%s of %d"

-#, c-format
+#, fuzzy, c-format
msgid "Open %.*s"
-msgstr ""
+msgstr "öffne %.*s"

#, c-format
msgid "%d percent"
msgstr ""

msgid "\033[1mFile"
msgstr ""

msgid "translator-credits"
msgstr ""

-#, c-format
+#, fuzzy, c-format
msgid "One file"
msgid_plural "%d files"
-msgstr[0] ""
+msgstr[0] "eine Datei"
+msgstr[1] "%d Dateien"
"""


def side(sign, charset="UTF-8"):
    lines = (line for line in CHANGES.splitlines() if line[:1] not in {"+", "-"} - {sign})
    return header(charset) + "\n".join(line.removeprefix(sign) for line in lines)


@pytest.mark.parametrize(
    ("charset", "mark", "line_end"),
    [("UTF-8", b"", "\n"), ("UTF-8", codecs.BOM_UTF8, "\r\n"), ("ISO-8859-1", b"", "\r\n")],
)
def test_only_untranslated_entries_change(fill, charset, mark, line_end):
    before, after = (mark + side(sign, charset).replace("\n", line_end).encode(charset) for sign in "-+")
    filled, counts = fill("de.po", before)
    assert filled == after
    assert (counts.from_memory, counts.by_machine, counts.left.total()) == (3, 7, 2)
    assert fill("de.po", filled)[0] == filled


def test_msgfmt_accepts_the_result(fill, msgfmt):
    msgfmt(fill("de.po", side("-"))[0])


@pytest.mark.parametrize(
    ("language", "flag", "singular", "plural", "forms"),
    [
        ("de", "c", "One file", "%d files", ["eine Datei", "%d Dateien"]),
        ("de", "c", "One file in %s", "%d files in %s", ["%d Dateien in %s"] * 2),
        ("de", "python", "One file", "%d files", ["%d Dateien"] * 2),
        ("de", "python", "One file", "%(n)d files", ["eine Datei", "%(n)d Dateien"]),
        ("de", "python-brace", "One file", "{n} files", ["eine Datei", "{n} Dateien"]),
        ("ru", "c", "One file", "%d files", ["%d Dateien"] * 3),
        ("ru", "c", "%d file", "%d files", ["%d Datei", "%d Dateien", "%d Dateien"]),
        ("ja", "c", "%d file", "%d files", ["%d Dateien"]),
        ("ar", "c", "One file", "%d files", ["%d Dateien", "eine Datei", *["%d Dateien"] * 4]),
    ],
)
def test_a_template_gets_the_languages_plural_forms(fill, msgfmt, language, flag, singular, plural, forms):
    template = header("CHARSET", "", "nplurals=INTEGER; plural=EXPRESSION;")
    entry = f'#, {flag}-format\nmsgid "{singular}"\nmsgid_plural "{plural}"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    filled, _ = fill("messages.pot", template + entry, language)
    assert last_entry(filled).target.strings == forms
    assert b"charset=UTF-8" in filled
    msgfmt(filled)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (header("ISO-8859-1") + 'msgid "euro"\nmsgstr ""\n', "ISO-8859-1 cannot hold the translation"),
        (header(rule="") + 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] ""\n', "the header gives no Plural-Forms"),
    ],
)
def test_what_cannot_be_written_is_left_and_counted(fill, content, reason):
    filled, counts = fill("de.po", content)
    assert (filled.decode(), counts.left) == (content, {reason: 1})


def test_a_glossary_overrules_the_memory(fill):
    content = header() + 'msgid "Save the file"\nmsgstr ""\n'
    assert last_entry(fill("de.po", content)[0]).target == "Dokument sichern"
    entry = last_entry(fill("de.po", content, glossary=Glossary({"file": "Datei"}))[0])
    assert (entry.target, entry.isfuzzy()) == ("Save die Datei", True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (header(language="fr"), "into fr, but the system translates from en into de"),
        (header(rule="two") + 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] ""\n', "Plural-Forms` is not a rule"),
        (header() + 'msgid "a"\n', "msgcat|msgfmt"),
    ],
)
def test_faults_are_named(fill, content, message):
    with pytest.raises(InputError, match=message):
        fill("de.po", content)


def test_empty_and_compressed_files(fill):
    assert fill("de.po", "")[0] == b""
    assert gzip.decompress(fill("de.PO.gz", gzip.compress(side("-").encode()))[0]).decode() == side("+")
    assert [is_catalog(name) for name in ("a.xlf", "a.txt", "a.gz", "-")] == [True, False, False, False]


@given(st.text("ab. \n\tA"))
def test_a_copy_gets_its_layout_back(text):
    assert "".join(blocks(text)) == text
    copy = "".join(laid_out(" ".join(block.split()), block) for block in blocks(text))
    assert (copy.split(), copy.count("\n"), len(copy)) == (text.split(), text.count("\n"), len(text))


def test_an_entry_is_left_if_the_system_abstains_from_any_part(fill):
    entries = ["open", "maybe open", r"Open.\nOr maybe not.", "Save"]
    content = "\n".join(f'msgid "{text}"\nmsgstr ""\n' for text in entries)
    filled, counts = fill("de.po", content, min_confidence=0.9)
    assert [line for line in filled.decode().splitlines() if line.startswith("msgstr")] == [
        f'msgstr "{text}"' for text in ("öffne", "", "", "Speichern")
    ]
    assert (counts.from_memory, counts.by_machine, counts.left) == (1, 1, {"the confidence is too low": 2})
