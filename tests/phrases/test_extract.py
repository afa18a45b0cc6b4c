"""Extraction against a slow twin that follows the definitions."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import fields, is_dataclass
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.phrases import batches, scoring
from smtflow.phrases.counts import PhraseCounts, count_phrases
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.scoring import score_phrases
from smtflow.phrases.table import PhraseTable
from smtflow.settings.phrases import PhraseSettings

SMOOTHINGS = ["good-turing", "kneser-ney", "none"]


def as_objects(corpus):
    bitext = Bitext.from_lines([" ".join(row[0]) for row in corpus], [" ".join(row[1]) for row in corpus])
    return bitext, Links.from_pairs([row[2] for row in corpus])


def entries(table):
    sources = np.repeat(table.source_vocab.decode(table.sources.rows), np.diff(table.entry_offsets))
    pairs = zip(sources.tolist(), table.target_vocab.decode(table.targets), strict=True)
    found = {pair: entry for entry, pair in enumerate(pairs)}
    assert len(found) == len(table)
    return found


def arrays(model):
    if is_dataclass(model):
        return [array for field in fields(model) for array in arrays(getattr(model, field.name))]
    return [(np.asarray(model).dtype, np.shape(model), np.asarray(model).tobytes())]


def random_corpus(pairs):
    draw = random.Random(1)
    corpus = []
    for _ in range(pairs):
        source = [str(int(draw.paretovariate(0.7))) for _ in range(draw.randint(1, 9))]
        target = [draw.choice([word, word, "x"]) for word in source]
        links = [(i, draw.choice([i, i, i, i // 2])) for i in range(len(source)) if draw.random() < 0.8]
        corpus.append((source, target, links))
    return corpus


@st.composite
def sentence_pairs(draw):
    source = draw(st.lists(st.sampled_from(["a", "b", "NULL"]), max_size=5))
    target = draw(st.lists(st.sampled_from(["x", "y", "|||"]), max_size=5))
    cells = list(product(range(len(source)), range(len(target))))
    return source, target, draw(st.lists(st.sampled_from(cells), max_size=6)) if cells else []


def slow_spans(source, target, links, longest):
    spans = product(combinations(range(len(source) + 1), 2), combinations(range(len(target) + 1), 2))
    for (f0, f1), (e0, e1) in spans:
        ends_inside = {(f0 <= f < f1) + (e0 <= e < e1) for f, e in links}
        if max(f1 - f0, e1 - e0) <= longest and 2 in ends_inside and 1 not in ends_inside:
            yield f0, f1, e0, e1


def slow_orientation(monotone, swap):
    return 2 if monotone == swap else int(swap)


def slow_counts(corpus, longest):
    alignments, orientations = defaultdict(Counter), defaultdict(lambda: np.zeros(6))
    for source, target, links in corpus:
        corners = {*links, (-1, -1), (len(source), len(target))}
        for f0, f1, e0, e1 in slow_spans(source, target, links, longest):
            pair = " ".join(source[f0:f1]), " ".join(target[e0:e1])
            alignments[pair][frozenset((f - f0, e - e0) for f, e in links if f0 <= f < f1)] += 1
            orientations[pair][slow_orientation((f0 - 1, e0 - 1) in corners, (f1, e0 - 1) in corners)] += 1
            orientations[pair][3 + slow_orientation((f1, e1) in corners, (f0 - 1, e1) in corners)] += 1
    return alignments, orientations


def slow_word_table(corpus):
    counts = Counter()
    for source, target, links in corpus:
        counts.update((source[f], target[e]) for f, e in set(links))
        counts.update((word, None) for f, word in enumerate(source) if all(f != link[0] for link in links))
        counts.update((None, word) for e, word in enumerate(target) if all(e != link[1] for link in links))
    return {(f, e): n / sum(m for (g, _), m in counts.items() if g == f) for (f, e), n in counts.items()}


def slow_lexical_weight(word_table, source, target, alignments):
    """lex(target | source), and the alignment behind it."""

    def by_target(links):
        return [sorted(f for f, e in links if e == position) for position in range(len(target.split()))]

    best = max(alignments, key=lambda links: (alignments[links], by_target(links)))
    factors = [
        np.mean([word_table[source.split()[f], word] for f in linked] or [word_table[None, word]])
        for word, linked in zip(target.split(), by_target(best), strict=True)
    ]
    return math.prod(factors), best


def assert_equals_slow_twin(corpus, longest):
    table = extract_phrases(*as_objects(corpus), PhraseSettings(max_length=longest, smoothing="none"))
    alignments, orientations = slow_counts(corpus, longest)
    direct_words = slow_word_table(corpus)
    inverse_words = slow_word_table([(e, f, [link[::-1] for link in links]) for f, e, links in corpus])
    source_counts, target_counts = Counter(), Counter()
    for (source, target), seen in alignments.items():
        source_counts[source] += seen.total()
        target_counts[target] += seen.total()
    found = entries(table)
    assert found.keys() == alignments.keys()
    assert table.longest_source == max((len(source.split()) for source, _ in found), default=0)
    for (source, target), entry in found.items():
        seen = alignments[source, target]
        count, of_source, of_target = seen.total(), source_counts[source], target_counts[target]
        mirrored = {frozenset(link[::-1] for link in links): n for links, n in seen.items()}
        direct, links = slow_lexical_weight(direct_words, source, target, seen)
        inverse, _ = slow_lexical_weight(inverse_words, target, source, mirrored)
        scores = [count / of_target, inverse, count / of_source, direct]
        assert np.exp(table.scores[entry]) == pytest.approx(scores, rel=1e-4)
        reordering = (orientations[source, target] + 0.5) / (count + 1.5)
        assert np.exp(table.reordering[entry]) == pytest.approx(reordering, rel=1e-5)
        assert table.counts[entry].tolist() == [of_target, of_source, count]
        assert sorted(map(tuple, table.links[entry].tolist())) == sorted(links)


@given(st.lists(sentence_pairs(), max_size=6), st.integers(1, 5))
def test_small_corpora_equal_the_slow_twin(corpus, longest):
    assert_equals_slow_twin(corpus, longest)


def test_many_batches_equal_the_slow_twin(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 16)
    monkeypatch.setattr(scoring, "_CHUNK_SOURCES", 16)
    assert_equals_slow_twin(random_corpus(80), 4)


def test_a_lone_link_gives_every_span_around_it():
    words = [str(number) for number in range(13)]
    assert len(extract_phrases(*as_objects([(words, words, [(6, 6)])]))) == sum(range(8)) ** 2


def test_a_sentence_of_a_thousand_words():
    words = [str(number) for number in range(1000)]
    table = extract_phrases(*as_objects([(words, words, [(i, i) for i in range(1000)])]))
    assert len(table) == sum(1000 - extra for extra in range(7))
    assert all(source == target for source, target in entries(table))


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
def test_shards_and_threads_change_nothing(smoothing, monkeypatch, tmp_path):
    monkeypatch.setattr(batches, "BATCH_SIZE", 64)
    bitext, links = as_objects(random_corpus(300))
    settings = PhraseSettings(smoothing=smoothing, hierarchical=smoothing != "none")
    whole = extract_phrases(bitext, links, settings, threads=1)
    for shard in range(3):
        save_model(count_phrases(bitext, links, settings, shard, 3, shard + 1), tmp_path / str(shard))
    parts = [load_model(PhraseCounts, tmp_path / str(shard)) for shard in (2, 0, 1)]
    assert all(len(part.pairs.counts) for part in parts)
    assert arrays(score_phrases(parts, settings, threads=2)) == arrays(whole)
    save_model(extract_phrases(bitext, links, settings, threads=3), tmp_path / "table")
    assert arrays(load_model(PhraseTable, tmp_path / "table")) == arrays(whole)


def test_shards_may_be_empty_but_not_missing():
    bitext, links = as_objects(random_corpus(5))
    parts = [count_phrases(bitext, links, shard=shard, shards=3) for shard in range(3)]
    assert arrays(score_phrases(parts)) == arrays(extract_phrases(bitext, links))
    with pytest.raises(InputError, match="missing or repeated"):
        score_phrases(parts[:2])
    with pytest.raises(InputError, match="no shard 3 of 3"):
        count_phrases(bitext, links, shard=3, shards=3)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize(("pairs", "copies"), [(0, 1), (1, 1), (20, 1), (3, 2), (3, 50), (300, 1)])
def test_probabilities_are_sane_and_falling(smoothing, pairs, copies):
    table = extract_phrases(*as_objects(random_corpus(pairs) * copies), PhraseSettings(smoothing=smoothing))
    assert ((table.scores <= 0) & (table.scores > -100)).all()
    for direct in np.split(table.scores[:, 2], table.entry_offsets[1:-1]):
        assert np.exp(direct).sum() < 1.00001
        assert (np.diff(direct) <= 0).all()


def word_pairs(counts):
    return as_objects([([f], [e], [(0, 0)]) for (f, e), count in counts.items() for _ in range(count)])


def test_good_turing_figures():
    counts = {(f"s{i}", f"t{i}"): count for i, count in enumerate([1] * 20 + [2] * 4 + [3, 9, 10])}
    table = extract_phrases(*word_pairs(counts))
    shares = {int(count): p for count, p in zip(table.counts[:, 2], np.exp(table.scores[:, 2]), strict=True)}
    # The estimates for 2 and 3 are lower than that for 1, and so are raised to it.
    assert shares == pytest.approx({1: 8.2 / 20.1, 2: 8.2 / 20.1, 3: 8.2 / 20.1, 9: 1, 10: 1})


def test_kneser_ney_figures():
    counts = {("a", "x"): 1, ("a", "y"): 4, ("b", "x"): 2, ("c", "x"): 1, ("d", "z"): 3}
    table = extract_phrases(*word_pairs(counts), PhraseSettings(smoothing="kneser-ney"))
    one, two, more = 0.5, 0.5, 1.0
    inverse, _, direct, _ = np.exp(table.scores[entries(table)["a", "x"]])
    assert direct == pytest.approx((1 - one + (one + more) * 3 / 5) / 5)
    assert inverse == pytest.approx((1 - one + (one + two + one) * 2 / 5) / 4)


def test_kneser_ney_falls_back_and_says_so(caplog):
    counts = {("a", "x"): 1, ("b", "y"): 1}
    table = extract_phrases(*word_pairs(counts), PhraseSettings(smoothing="kneser-ney"))
    assert np.exp(table.scores[:, 2]) == pytest.approx([0.75, 0.75])
    assert "0.5, 1 and 1.5" in caplog.text


@pytest.mark.parametrize("link", [(2, 0), (0, 1), (-1, 0)])
def test_a_link_out_of_range_names_its_line(link):
    with pytest.raises(InputError, match=r"line 3: the link .* outside a pair of 2 and 1 words"):
        extract_phrases(*as_objects([("a", "x", [(0, 0)]), ("", "", []), ("ab", "x", [link])]))


def test_links_must_match_the_corpus_in_length():
    with pytest.raises(InputError, match="0 lines of links for 1 sentence pairs"):
        extract_phrases(Bitext.from_lines(["a"], ["x"]), Links.from_pairs([]))
