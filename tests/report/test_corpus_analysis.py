from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.links import Links
from smtflow.core.text import Bitext, Text
from smtflow.report import corpus_analysis
from smtflow.report.corpus_analysis import TokenizedSet, analyse_corpus, sample_alignments


def rows(words, sides, shortest):
    line = st.lists(st.sampled_from(words), min_size=shortest, max_size=6).map(" ".join)
    return st.lists(st.tuples(*[line] * sides), min_size=1, max_size=8)


def ngrams(lines, order):
    split = [line.split() for line in lines]
    return [tuple(words[at : at + order]) for words in split for at in range(len(words) - order + 1)]


@given(rows("ab", 2, 1), st.lists(rows("aabbcd", 3, 0), min_size=1, max_size=3))
def test_equals_counting_with_sets(monkeypatch, pairs, sets):
    monkeypatch.setattr(corpus_analysis, "_BLOCK_SENTENCES", 3)
    train = list(zip(*pairs, strict=True))
    texts = [[Text.from_lines(side) for side in zip(*held, strict=True)] for held in sets]
    tokenized = {str(n): TokenizedSet(source, references) for n, (source, *references) in enumerate(texts)}
    found = analyse_corpus(Bitext.from_lines(*train), tokenized, threads=2)
    assert dict(found["train"]["target"]["lengths"]) == Counter(len(line.split()) for line in train[1])
    for held, result in zip(sets, found["sets"].values(), strict=True):
        assert result["overlap"] == {
            "sources": sum(source in train[0] for source, *_ in held),
            "pairs": sum(any((source, target) in pairs for target in targets) for source, *targets in held),
        }
        for column, side in enumerate(("source", "target")):
            wanted = [ngrams([row[column] for row in held], order) for order in range(1, 5)]
            known = {ngram for order in range(1, 5) for ngram in ngrams(train[column], order)}
            unknown = Counter(ngram[0] for ngram in wanted[0] if ngram not in known)
            assert result[side]["ngrams"] == list(map(len, wanted))
            assert result[side]["covered"] == [sum(ngram in known for ngram in each) for each in wanted]
            assert dict(result[side]["commonest_unknown"]) == unknown
            assert result[side]["unknown_tokens"] == unknown.total()
            assert result[side]["words"] == len(set(wanted[0]))


def test_samples_prefer_pairs_that_draw_well():
    lines = [" ".join(["w"] * length) for length in (1, 8, 60, 9, 5)]
    samples = sample_alignments(
        Bitext.from_lines(lines, lines), Links.from_pairs([[(0, n)] for n in range(5)])
    )
    assert {sample["line"]: sample["links"] for sample in samples} == {2: [[0, 1]], 4: [[0, 3]], 5: [[0, 4]]}
