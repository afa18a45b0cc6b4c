import pytest

from smtflow.core.errors import InputError
from smtflow.corpus.reading import read_pairs
from smtflow.settings.corpus import CorpusEntry
from smtflow.text.tokenizer import tokenize


def tmx(*units, original="en-US"):
    variants = (
        "".join(
            f'<tuv xml:lang="{code}"><note>no</note><seg>{text}</seg></tuv>' for code, text in unit.items()
        )
        for unit in units
    )
    body = "".join(f"<tu>{unit}</tu>\n" for unit in variants)
    return (
        f'<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n<tmx><header srclang="{original}"/><body>\n{body}</body></tmx>'
    )


def xliff_1(body):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file source-language="en-US" target-language="de-DE"><body>{body}</body></file></xliff>'
    )


def xliff_2(body):
    return (
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de">'
        f'<file id="f">{body}</file></xliff>'
    )


def read(path, text, languages=("en", "de"), encoding="utf-8"):
    path.write_bytes(f'<?xml version="1.0" encoding="{encoding}"?>{text}'.encode(encoding))
    pairs = read_pairs(CorpusEntry(file=path), *languages)
    return list(zip(pairs.source, pairs.target, strict=True))


MEMORY = tmx(
    {"en-GB": "grey door", "DE-de": "graue\n  Tür", "en-US": "gray door"},
    {"en-US": "only", "fr": "seul"},
    {"de-DE": "a &amp; b", "en-US": "a <![CDATA[&]]><!-- no --> b"},
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_tmx_gives_the_wanted_languages(tmp_path, encoding):
    path = tmp_path / "a.tmx"
    assert read(path, MEMORY, ("de", "en"), encoding) == [("graue Tür", "gray door"), ("a & b", "a & b")]
    assert read(path, MEMORY, ("en-US", "en-GB"), encoding) == [("gray door", "grey door")]
    assert read(path, MEMORY, ("en_GB", "en"), encoding) == [("grey door", "gray door")]
    assert read_pairs(CorpusEntry(file=path), "en", "fr").lines == [5]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tmx", tmx({"en": "a", "de-AT": "b", "de-CH": "c"}), "line 3: de could be de-AT or de-CH"),
        ("a.tmx", tmx({"en": "a", "fr": "b"}), "Choose from its languages: en, fr"),
        ("a.tmx", tmx({"en": "a&nbsp;b", "de": "c"}), "line 3: .*'nbsp' not defined"),
        ("a.tmx", tmx({"en": "a & b", "de": "c"}), "line 3: this is not valid XML"),
        ("a.tmx", MEMORY[:-20], "this is not valid XML"),
        ("a.tmx", xliff_2(""), "starts with <xliff>, not <tmx>"),
        ("a.xlf", xliff_1("<trans-unit><source/></trans-unit>").replace("de-DE", "fr"), "en-US to fr, not"),
    ],
)
def test_faults_are_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, text)


def test_codes_are_numbered_alike_in_every_format(tmp_path):
    expected = [("<g1>red</g1> door<x2/>shut", "Tür<x2/>zu <g1>rot</g1>")]
    source, target = "{0}red{1} door{2}shut", "Tür{2}zu {0}<mrk>rot</mrk>{1}"
    native = '<bpt i="7">&lt;b></bpt>', '<ept i="7">&lt;/b></ept>', "<ph>&lt;br/></ph>"
    memory = tmx({"en": source.format(*native), "de": target.format(*native).replace("7", "8")})
    assert read(tmp_path / "a.tmx", memory) == expected
    both = f"<source>{source}</source><target>{target}</target>"
    for codes in (
        ('<g id="a">', "</g>", '<x id="b"/>'),
        ('<bx id="1" rid="r"/>', '<ex id="2" rid="r"/>', "<ph/>"),
    ):
        assert (
            read(tmp_path / "a.xlf", xliff_1(f"<trans-unit>{both.format(*codes)}</trans-unit>")) == expected
        )
    for codes in (('<pc id="a">', "</pc>", '<ph id="b"/>'), ('<sc id="1"/>', '<ec startRef="1"/>', "<ph/>")):
        unit = f"<unit><segment>{both.format(*codes)}</segment></unit>"
        assert read(tmp_path / "a.xlf", xliff_2(unit)) == expected
    assert tokenize([expected[0][0]]).lines()[0].replace("￭", "") == "<g1> red </g1> door <x2/> shut"


def test_no_words_are_lost_in_codes(tmp_path):
    image = '{} <ph x="1">&lt;img alt="<sub>{}</sub>"></ph> &lt;x1/>'
    memory = tmx({"en": image.format("See", "a door"), "de": image.format("Sieh", "eine Tür")})
    assert read(tmp_path / "a.tmx", memory) == [
        ("See <x2/> <x1/>", "Sieh <x2/> <x1/>"),
        ("a door", "eine Tür"),
    ]


def test_xliff_1_gives_finished_units_only(tmp_path):
    def unit(name, attributes="", state=""):
        return (
            f"<trans-unit {attributes}><source>{name}</source><target {state}>{name}!</target></trans-unit>"
        )

    sentences = '<mrk mtype="seg" mid="1">One{0}</mrk> <mrk mtype="seg" mid="2">Two{0}</mrk>'
    body = [
        unit("plain"),
        unit("final", state='state="final"'),
        unit("new", state='state="new"'),
        unit("review", state='state="needs-review-translation"'),
        unit("fuzzy", 'approved="no"'),
        unit("machine", state='state-qualifier="mt-suggestion"'),
        '<group translate="no">' + unit("locked") + unit("open", 'translate="yes"') + "</group>",
        "<trans-unit><source>a</source><alt-trans><target>b</target></alt-trans></trans-unit>",
        "<trans-unit><source>empty</source><target/></trans-unit>",
        f"<trans-unit><source>One Two</source><seg-source>{sentences.format('')}</seg-source>"
        f"<target>{sentences.format('!')}</target></trans-unit>",
    ]
    expected = [(f"{name}!", name) for name in ("plain", "final", "open", "One", "Two")]
    assert read(tmp_path / "a.xliff", xliff_1("".join(body)), ("de", "en")) == expected


def test_xliff_2_gives_finished_segments_only(tmp_path):
    body = """<group><unit>
      <segment><source>a<cp hex="000B"/>b</source><target>c</target></segment>
      <ignorable><source>-</source><target>-</target></ignorable>
      <segment state="initial"><source>d</source><target>e</target></segment>
      <segment state="reviewed"><source>f</source><target>g</target></segment>
    </unit></group>
    <unit translate="no"><segment><source>h</source><target>h</target></segment></unit>"""
    assert read(tmp_path / "a.xlf", xliff_2(body)) == [("a b", "c"), ("f", "g")]
