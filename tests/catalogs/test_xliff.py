import pytest

from smtflow.core.errors import InputError

MACHINE = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
MATCH = 'state="translated" state-qualifier="exact-match"'


def version_1(body, encoding="UTF-8"):
    return f"""<?xml version='1.0' encoding='{encoding}'?>
<!DOCTYPE xliff [<!ELEMENT xliff ANY>]>
<xliff version='1.2' xmlns="urn:oasis:names:tc:xliff:document:1.2"><!-- <target> -->
<file original='a>b' source-language="en-US" target-language="de-DE"><header><![CDATA[<a>]]>&#228;</header>
<body>{body}</body></file></xliff>"""


def version_2(body, languages='srcLang="en" trgLang="de"'):
    namespace = 'xmlns:x="urn:oasis:names:tc:xliff:document:2.0"'
    return f'<x:xliff {namespace} {languages}><x:file><x:unit id="1">{body}</x:unit></x:file></x:xliff>'


def unit(content):
    return f"<trans-unit id='1'>{content}</trans-unit>"


@pytest.mark.parametrize(
    ("source", "state", "target"),
    [
        ("Save", MATCH, "Speichern"),
        (" File &amp; <![CDATA[<b>]]>\nThe files\n", MACHINE, " Datei &amp; &lt;b&gt;\ndie Dateien\n"),
        ("<g id='7'>Open <g id='3'><x id='9' /></g></g> file", MACHINE, None),
        (
            "<bpt id='1'>&lt;file></bpt>Open<ept id='1'>&lt;/file></ept>",
            MACHINE,
            "<bpt id='1'>&lt;file></bpt>öffne<ept id='1'>&lt;/file></ept>",
        ),
        (
            "Open <mrk mtype='protected'>the file</mrk>",
            MACHINE,
            "öffne <mrk mtype='protected'>the file</mrk>",
        ),
        ("Open &lt;x1/&gt; <x id='1'/>", MACHINE, None),
        ("Press <g id='a'>here</g> for <x id='b'/>", MATCH, "Für <x id='b'/> <g id='a'>hier</g> drücken"),
        ("<g id='1'>a <g id='2'>b</g></g>", MACHINE, None),
    ],
)
def test_a_target_has_the_sources_codes(fill, source, state, target):
    target = target or source.replace("Open", "öffne").replace("file", "Datei")
    before = f"\n  <source>{source}</source>"
    filled, _ = fill("a.xlf", version_1(unit(before)))
    assert filled.decode() == version_1(unit(f"{before}\n  <target {state}>{target}</target>"))


@pytest.mark.parametrize(
    ("encoding", "codec", "mark", "euro"),
    [
        ("UTF-8", "utf-8", "\ufeff", "€"),
        ("UTF-16", "utf-16-be", "\ufeff", "€"),
        ("ISO-8859-1", "latin-1", "", "&#8364;"),
    ],
)
def test_encodings_and_line_ends_stay(fill, encoding, codec, mark, euro):
    def saved(target):
        text = version_1(unit(f"<source>Open\nEuro</source>{target}<note>ä</note>"), encoding)
        return (mark + text.replace("\n", "\r\n")).encode(codec)

    filled, _ = fill("a.xliff", saved("<target state='new' xml:lang='de' />"))
    state = 'state="needs-review-translation" xml:lang=\'de\' state-qualifier="mt-suggestion"'
    assert filled == saved(f"<target {state}>öffne\n{euro}</target>")


def test_finished_and_locked_units_stay(fill):
    content = version_1(
        unit("<source>File</source><target>File</target>")
        + unit("<source>File</source><target state='needs-translation'>Akte</target>")
        + unit("<source>File</source><target state='final'/>")
        + unit("<source> </source>")
        + "<trans-unit id='2' translate='no'><source>File</source></trans-unit>"
        + f"<group translate='no'>{unit('<source>File</source>')}</group>"
    )
    assert fill("a.xlf", content)[0].decode() == content


def test_a_copied_source_is_replaced_and_sentences_keep_their_marks(fill):
    sentences = "<mrk mtype='seg' mid='1'>{}</mrk> <mrk mtype='seg' mid='2'>{}</mrk>".format
    sources = f"<source>Save File</source><seg-source>{sentences('Save', 'File')}</seg-source>"
    other = "<alt-trans><source>File</source><target/></alt-trans>"
    filled, _ = fill("a.xlf", version_1(unit(f"{sources}<target state='new'>Save File</target>{other}")))
    target = f"<target {MACHINE}>{sentences('Speichern', 'Datei')}</target>"
    assert filled.decode() == version_1(unit(sources + target + other))


def test_version_2(fill):
    codes = "Press <x:pc id='1' canReorder='firstNo'>here</x:pc> for <x:cp hex='1'/>"
    segments = "<x:segment{}><x:source>Save</x:source>{}</x:segment>"
    segments += f"<x:segment{{}}><x:source xml:space='preserve'>{codes}</x:source>{{}}</x:segment>"
    filled, counts = fill("a.xlf", version_2(segments.format(" state='initial'", "", "", ""), 'srcLang="en"'))
    assert filled.decode() == version_2(
        segments.format(
            ' state="translated" subState="smtflow:exact-match"',
            "<x:target>Speichern</x:target>",
            ' state="initial" subState="smtflow:needs-review"',
            f"<x:target xml:space='preserve'>{codes}</x:target>",
        )
    )
    assert (counts.from_memory, counts.by_machine) == (1, 1)


def test_a_protected_range_is_left_and_counted(fill):
    source = "<x:source><x:sm id='1' translate='no'/>File<x:em startRef='1'/></x:source>"
    content = version_2(f"<x:segment>{source}</x:segment>")
    filled, counts = fill("a.xlf", content)
    assert (filled.decode(), counts.left.total()) == (content, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            version_2("", 'srcLang="de" trgLang="en"'),
            "from de into en, but the system translates from en into de",
        ),
        (version_1("").replace("de-DE", "fr"), "from en-US into fr"),
        (version_1("<a>"), "not valid XML"),
    ],
)
def test_faults_are_named(fill, content, message):
    with pytest.raises(InputError, match=message):
        fill("a.xlf", content)


def test_a_unit_is_left_if_the_system_abstains(fill):
    content = version_1(unit("<source>maybe open</source>"))
    filled, counts = fill("a.xlf", content, min_confidence=0.9)
    assert (filled.decode(), counts.left) == (content, {"the confidence is too low": 1})
