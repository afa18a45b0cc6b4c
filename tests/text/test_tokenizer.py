import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smtflow.core.lines import normalise
from smtflow.text.marks import RESERVED, UNSPACED
from smtflow.text.tokenizer import detokenize, is_spaced, tokenize

EXAMPLES = {
    'He said, "go (now)".': 'He said ￭, "￭ go (￭ now ￭) ￭" ￭.',
    "L'homme qu'il voit aujourd’hui !": "L'￭ homme qu'￭ il voit aujourd ￭’hui !",
    "I'm sure it's the dog's, not the dogs'": "I ￭'m sure it ￭'s the dog ￭'s ￭, not the dogs ￭'",
    "dell'arte, Bill's, İzmir'de": "dell'￭ arte ￭, Bill ￭'s ￭, İzmir ￭'de",
    "a T-shirt... in the U.S.": "a T ￭-￭ shirt ￭... in the U.S.",
    "1,000.50 at 10:30, 5% of $20.": "1,000.50 at 10:30 ￭, 5 ￭% of $￭ 20 ￭.",
    "(https://a.org/b?c=1&d=(2)), me@a.org.": "(￭ https://a.org/b?c=1&d=(2) ￭) ￭, me@a.org ￭.",
    "%s: %(n)d, %1$s {name} ${a/b}s {{ x }}": "%s ￭: %(n)d ￭, %1$s {name} ${a/b}￭ s {{▁x▁}}",
    '<a href="x y">Go</a><br /> a < b': '<a▁href="x▁y">￭ Go ￭</a> ￭<br▁/> a < b',
    "<s> NULL &amp; [x]": "<s> NULL &amp; [￭ x ￭]",
    "यह हिन्दी है।": "यह हिन्दी है ￭।",
    "می\u200cخواهم بروم؟": "می\u200cخواهم بروم ￭؟",
    "나는 학생이다.": "나는 학생이다 ￭.",
    "2020年に京都へ。 Zen 寺": "2020 年 に 京 都 へ 。 ▁ Zen ▁ 寺",
    "ที่นี่ ดี": "ที่ นี่ ▁ ดี",
    "a￭b ▁ ￮0": "a ￭￮0￭ b ￮1 ￮2￭ 0",
    "ok👍🏽🇩🇪 👩\u200d🚀": "ok ￭👍🏽 ￭🇩🇪 👩\u200d🚀",
    "": "",
}
FRAGMENTS = [
    *RESERVED,
    *"ab0 \t.,'\"<>{}%$&;京。ก\u0e31\u0301\u200d\u0600",
    " ",
    "<a b='c d'>",
    "www.",
    "{{ ",
    " }}",
]
awkward = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)


@pytest.mark.parametrize(("raw", "tokens"), EXAMPLES.items())
def test_examples(raw, tokens):
    assert tokenize([raw]).lines() == [tokens]
    assert detokenize([tokens]) == [raw]


@settings(max_examples=400)
@given(st.lists(awkward | st.text(), max_size=5))
def test_every_line_is_restored(lines):
    assert detokenize(tokenize(lines).lines()) == [normalise(line) for line in lines]


@given(st.lists(awkward, max_size=5))
def test_a_line_is_tokenised_alike_in_any_company(lines):
    assert tokenize(lines).lines() == [tokenize([line]).lines()[0] for line in lines]


def slow_detokenize(line, set_off_scripts):
    def gap(match):
        before, after = line[: match.start()][-1:], line[match.end() :][:1]
        unspaced = len(re.findall(UNSPACED, before + after))
        plain = "￭" not in match[0] and unspaced < (2 if set_off_scripts else 1)
        return " " * bool(before and after and ("▁" in match[0] or plain))

    return re.sub("[ ￭▁]+", gap, line)


@given(st.lists(st.sampled_from(["a", "￭.", "(￭", "￭-￭", "▁", "京", "。"])).map(" ".join), st.booleans())
def test_any_tokens_detokenise_as_the_slow_twin_does(line, set_off_scripts):
    assert detokenize([line], set_off_scripts=set_off_scripts) == [slow_detokenize(line, set_off_scripts)]


def test_many_lines_keep_their_order():
    assert detokenize([f"￭( {n} ￭-￭" for n in range(1200)]) == [f"( {n}-" for n in range(1200)]


def test_a_script_is_judged_by_most_of_its_tokens():
    assert is_spaced(tokenize(["the old city of 京都"]))
    assert not is_spaced(tokenize(["京都のZen"]))
