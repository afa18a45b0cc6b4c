"""Extraction against a slow twin that follows the definitions."""

import math
import random
import resource
from collections import Counter, defaultdict
from dataclasses import fields, is_dataclass
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.model_files import save_model
from smtflow.core.text import Bitext
from smtflow.phrases import batches, extract, lexical, linked_corpus, pruning
from smtflow.phrases.count_files import load_counts, save_counts
from smtflow.phrases.counts import count_phrases
from smtflow.phrases.extract import extract_phrases, score_phrases
from smtflow.phrases.moses_format import write_phrase_table, write_table_parts
from smtflow.phrases.parts import join_parts, save_parts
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
    rows = table.sources.rows
    assert table.sources.find(rows.values, rows.offsets[:-1], rows.offsets[1:]).tolist() == [
        *range(len(rows))
    ]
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
    monkeypatch.setattr(extract, "_LEAST_MARGIN_PAIRS", 50)
    monkeypatch.setattr(lexical, "_CHUNK_TOKENS", 7)
    monkeypatch.setattr(linked_corpus, "_CHUNK_SENTENCES", 3)
    assert_equals_slow_twin(random_corpus(80), 4)


def test_a_lone_link_gives_every_span_around_it():
    words = [str(number) for number in range(13)]
    assert len(extract_phrases(*as_objects([(words, words, [(6, 6)])]))) == sum(range(8)) ** 2


def test_a_sentence_of_a_thousand_words():
    words = [str(number) for number in range(1000)]
    table = extract_phrases(*as_objects([(words, words, [(i, i) for i in range(1000)])]))
    assert len(table) == sum(1000 - extra for extra in range(7))
    assert all(source == target for source, target in entries(table))


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def shard_files(bitext, links, settings, folder):
    paths = [folder / str(shard) for shard in range(3)]
    for shard, path in enumerate(paths):
        save_counts(count_phrases(bitext, links, settings, shard, 3, shard + 1), shard, 3, path)
    return paths


def spill_everything(monkeypatch):
    monkeypatch.setattr(extract, "_CORPUS_BYTES_PER_TOKEN", 10**12)


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize("limit", ["none", 2])
def test_budget_shards_and_threads_change_no_byte(smoothing, limit, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(batches, "BATCH_SIZE", 64)
    caplog.set_level("INFO")
    bitext, links = as_objects(random_corpus(300))
    settings = PhraseSettings(
        smoothing=smoothing,
        hierarchical=smoothing != "none",
        max_singleton_length=limit,
        max_translations=limit,
    )
    whole = extract_phrases(bitext, links, settings, threads=1)
    save_model(whole, tmp_path / "whole")
    assert "on disk" not in caplog.text

    monkeypatch.setattr(extract, "_LEAST_MARGIN_PAIRS", 300)
    small = settings.model_copy(update={"memory_mb": 1})
    assert arrays(extract_phrases(bitext, links, small, threads=3)) == arrays(whole)
    assert "on disk" in caplog.text

    spill_everything(monkeypatch)
    counts = load_counts(shard_files(bitext, links, settings, tmp_path))
    save_parts(score_phrases(bitext, counts, settings, 2, tmp_path), tmp_path / "parts")
    assert files(tmp_path / "parts") == files(tmp_path / "whole")
    assert {path.name for path in tmp_path.iterdir()} == {"0", "1", "2", "parts", "whole"}


def test_parts_are_written_as_the_whole_is(monkeypatch, tmp_path):
    monkeypatch.setattr(batches, "BATCH_SIZE", 16)
    bitext, links = as_objects(random_corpus(50))
    write_phrase_table(
        extract_phrases(bitext, links), tmp_path / "whole/table", tmp_path / "whole/reordering"
    )
    parts = score_phrases(bitext, count_phrases(bitext, links))
    write_table_parts(parts, tmp_path / "parts/table", tmp_path / "parts/reordering", 2)
    assert files(tmp_path / "parts") == files(tmp_path / "whole")


def test_a_full_disk_is_named_and_leaves_nothing(monkeypatch, tmp_path):
    bitext, links = as_objects(random_corpus(50))
    counts = list(count_phrases(bitext, links))
    spill_everything(monkeypatch)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot keep temporary data here"):
            save_parts(score_phrases(bitext, counts, scratch_folder=tmp_path), tmp_path / "table")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("pairs", [0, 5])
def test_shards_may_be_empty_but_not_missing_or_cut(pairs, tmp_path):
    bitext, links = as_objects(random_corpus(pairs))
    paths = shard_files(bitext, links, PhraseSettings(), tmp_path)
    assert arrays(join_parts(score_phrases(bitext, load_counts(paths)))) == arrays(
        extract_phrases(bitext, links)
    )
    with pytest.raises(InputError, match="missing or repeated"):
        list(load_counts(paths[:2]))
    with pytest.raises(InputError, match="no shard 3 of 3"):
        count_phrases(bitext, links, shard=3, shards=3)
    whole = paths[2].read_bytes()
    for size in (0, len(whole) // 2, len(whole) - 1):
        paths[2].write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut short"):
            list(load_counts(paths))


@pytest.mark.parametrize("smoothing", ["good-turing", "kneser-ney"])
@pytest.mark.parametrize(("length", "translations"), [(1, 1), (2, 3), (7, 2)])
def test_pruning_keeps_what_the_rules_say_with_its_scores(smoothing, length, translations):
    corpus = as_objects(random_corpus(200))
    whole = extract_phrases(*corpus, PhraseSettings(smoothing=smoothing))
    settings = PhraseSettings(smoothing=smoothing, max_singleton_length=length, max_translations=translations)
    pruned, found = extract_phrases(*corpus, settings), entries(whole)
    sources, ranks, expected = {source for source, _ in found}, Counter(), {}
    for (source, target), entry in found.items():
        ranks[source] += 1
        passes = ranks[source] <= translations and (
            whole.counts[entry, 2] > 1 or len(source.split()) <= length
        )
        if passes or (ranks[source] == 1 and not sources.issuperset(source.split())):
            expected[source, target] = entry
    assert list(entries(pruned)) == list(expected)
    assert 0 < len(pruned) < len(whole)
    assert (pruned.scores == whole.scores[list(expected.values())]).all()
    assert pruned.longest_source == max(len(source.split()) for source, _ in expected)


def test_pruning_leaves_a_word_its_only_translation():
    corpus = as_objects([("ab", "x", [(0, 0), (1, 0)]), ("cd", "yz", [(0, 0), (1, 1)])])
    table = extract_phrases(*corpus, PhraseSettings(max_singleton_length=1, max_translations=1))
    assert entries(table).keys() == {("a b", "x"), ("c", "y"), ("d", "z")}


def test_only_a_large_table_is_pruned_unasked(monkeypatch):
    corpus = as_objects([("abcde", "vwxyz", [(i, i) for i in range(5)])])
    monkeypatch.setattr(pruning, "LARGE_TABLE", 15)
    assert len(extract_phrases(*corpus)) == 15
    monkeypatch.setattr(pruning, "LARGE_TABLE", 14)
    assert len(extract_phrases(*corpus)) == 5 + 4 + 3
    assert len(extract_phrases(*corpus, PhraseSettings(max_singleton_length="none"))) == 15
    monkeypatch.setattr(pruning, "HUGE_TABLE", 14)
    assert len(extract_phrases(*corpus)) == 5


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
