import json
import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.special import digamma

from smtflow.align.aligner import Aligner
from smtflow.align.alignment import align_pairs
from smtflow.align.concentration import fit_concentration
from smtflow.align.cooccurrence import cooccurring_words
from smtflow.align.expectation import POSITION_SMOOTHING
from smtflow.align.indexed_corpus import IndexedCorpus
from smtflow.align.schedule import schedule
from smtflow.align.symmetrize import symmetrize
from smtflow.align.training import align_words, expect, initial_aligner, maximise
from smtflow.align.word_forms import word_forms
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.settings.align import AlignSettings, SymmetrizeSettings

ALL_MODELS = AlignSettings(models="ibm1,ibm2,ibm2-table", ibm2_iterations=2)
WITH_HMM = AlignSettings(models="ibm1,ibm2,ibm2-table,hmm", hmm_iterations=2)
LINES = st.lists(st.sampled_from("abcdef"), max_size=5).map(" ".join)


class SlowModel:
    """One direction, sentence by sentence, straight from the formulas. `None` is the null word."""

    def __init__(self, givens, generated, settings):
        self.pairs = [(e.split(), f.split()) for e, f in zip(givens, generated, strict=True) if e and f]
        self.settings, self.tension, self.table = settings, settings.initial_tension, defaultdict(float)
        uniform = 1 / len({word for _, f in self.pairs for word in f})
        self.t = defaultdict(lambda: uniform)

    def joint(self, model, e, f, j):
        distance = abs((np.arange(len(e)) + 0.5) / len(e) - (j + 0.5) / len(f))
        diagonal = np.exp(-distance * (0 if model == "ibm1" else self.tension))
        prior = diagonal = diagonal / diagonal.sum()
        if model == "ibm2-table":
            prior = POSITION_SMOOTHING * diagonal + [self.table[i, j, len(e), len(f)] for i in range(len(e))]
        null = self.settings.null_probability
        prior = np.append(null, (1 - null) * prior / prior.sum())
        return prior * [self.t[word, f[j]] for word in (None, *e)], distance, diagonal

    def expect(self, model):
        self.counts, table, likelihood, gap, variance = defaultdict(float), defaultdict(float), 0, 0, 0
        for e, f in self.pairs:
            for j in range(len(f)):
                joint, distance, diagonal = self.joint(model, e, f, j)
                likelihood += math.log(joint.sum())
                posterior = joint / joint.sum()
                for i, word in enumerate((None, *e)):
                    self.counts[word, f[j]] += posterior[i]
                    table[i - 1, j, len(e), len(f)] += posterior[i]
                gap += posterior[1:] @ (diagonal @ distance - distance)
                variance += posterior[1:].sum() * (diagonal @ (distance - diagonal @ distance) ** 2)
        if model != "ibm1":
            self.tension = np.clip(self.tension + gap / variance, 0, self.settings.tension_bound)
        if model == "ibm2-table":
            self.table = table
        return likelihood

    def maximise(self):
        alpha, totals = self.settings.concentration, defaultdict(float)
        weight = (lambda x: math.exp(digamma(x))) if alpha else float
        for (e, _), count in self.counts.items():
            totals[e] += count + alpha
        self.t = {(e, f): weight(count + alpha) / weight(totals[e]) for (e, f), count in self.counts.items()}

    def links(self, model):
        def choose(joint):
            return joint.argmax() - 1 if joint[0] >= joint.sum() / 3 else joint[1:].argmax()

        best = [[choose(self.joint(model, e, f, j)[0]) for j in range(len(f))] for e, f in self.pairs]
        return [[[i, j] for j, i in enumerate(row) if i >= 0] for row in best]


@pytest.mark.parametrize(
    "settings",
    [
        AlignSettings(models="ibm1", concentration=0, share_counts=False),
        AlignSettings(
            models="ibm1,ibm2", ibm2_iterations=2, max_tension=30, concentration=0.01, share_counts=False
        ),
        ALL_MODELS,
    ],
)
def test_training_equals_the_formulas(cipher, settings):
    sources, targets = [*cipher[0][:50], "s1 s2 s1"], [*cipher[1][:50], "t1 t2 t2 t1"]
    # Lengths around a whole number of vectors.
    for length in (8, 9, 16, 17):
        sources.append(" ".join(f"s{word}" for word in range(length)))
        targets.append(" ".join(f"t{word}" for word in range(length)))
    result = align_words(Bitext.from_lines(sources, targets), settings)
    forward, reverse = SlowModel(sources, targets, settings), SlowModel(targets, sources, settings)
    likelihoods = []
    for model, _ in schedule(settings):
        likelihoods += [forward.expect(model), reverse.expect(model)]
        for e, f in forward.counts:
            if settings.share_counts and e is not None:
                shared = math.sqrt(forward.counts[e, f] * reverse.counts[f, e])
                forward.counts[e, f] = reverse.counts[f, e] = shared
        forward.maximise()
        reverse.maximise()

    aligner = result.aligner
    assert [row["log_likelihood"] for row in result.aligner.likelihoods] == pytest.approx(
        likelihoods, rel=1e-3
    )
    tokens = sum(len(line.split()) for line in targets)
    assert result.aligner.likelihoods[-2]["perplexity"] == pytest.approx(
        math.exp(-likelihoods[-2] / tokens), rel=1e-3
    )
    assert aligner.forward.tension == pytest.approx(forward.tension, rel=1e-3)
    pairs = zip(aligner.forward.given.values, aligner.forward.given.row_of_each_value(), strict=True)
    expected = [forward.t[aligner.source_vocab[e], aligner.target_vocab[f]] for e, f in pairs]
    assert aligner.forward.translation == pytest.approx(expected, rel=1e-2, abs=1e-5)
    if model != "ibm1":  # Model 1 has ties, which rounding breaks.
        assert result.forward.tolist() == [sorted(row) for row in forward.links(model)]
        assert result.reverse.tolist() == [[[j, i] for i, j in row] for row in reverse.links(model)]


def test_plain_em_never_lowers_the_likelihood(bitext):
    settings = AlignSettings(
        models="ibm1,ibm2", concentration=0, share_counts=False, max_tension=30, initial_tension=0
    )
    rows = json.loads(json.dumps(align_words(bitext, settings).aligner.likelihoods))
    values = [row["log_likelihood"] for row in rows if row["direction"] == "forward"]
    assert len(values) == 6
    assert values == sorted(values)


@pytest.mark.parametrize("models", ["ibm1", "ibm1,ibm2", "ibm1,ibm2-table"])
def test_the_true_links_are_found(cipher, bitext, models):
    result = align_words(bitext, AlignSettings(models=models))
    merged = symmetrize(result.forward, result.reverse, SymmetrizeSettings(method="intersection"))
    assert merged.tolist() == cipher[2]


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("shards", "threads"), [(3, 1), (1, 3), (40, 2)])
def test_stored_shards_and_threads_give_the_same_bytes(bitext, tmp_path, shards, threads):
    def stored(model):
        save_model(model, tmp_path / type(model).__name__)
        return load_model(type(model), tmp_path / type(model).__name__)

    corpus = stored(IndexedCorpus.build(bitext, WITH_HMM, threads))
    aligner = stored(initial_aligner(corpus, WITH_HMM, threads))
    for _ in schedule(WITH_HMM):
        counts = [stored(expect(aligner, corpus, shard, shards, threads)) for shard in range(shards)]
        aligner = stored(maximise(aligner, counts[::-1], threads))
    whole = align_words(bitext, WITH_HMM, threads=1)
    save_model(whole.aligner, tmp_path / "whole")
    assert files_of(tmp_path / Aligner.__name__) == files_of(tmp_path / "whole")
    again = align_pairs(aligner, bitext, threads)
    assert (again.scored.lines(), again.forward.tolist()) == (whole.scored.lines(), whole.forward.tolist())


def test_missing_or_stale_counts_are_refused(bitext):
    corpus = IndexedCorpus.build(bitext, ALL_MODELS)
    aligner = initial_aligner(corpus, ALL_MODELS)
    counts = [expect(aligner, corpus, shard, 2) for shard in range(2)]
    for state, parts in (
        (aligner, counts[:1]),
        (aligner, counts[:1] * 2),
        (maximise(aligner, counts), counts),
    ):
        with pytest.raises(ValueError, match="each of its shards once"):
            maximise(state, parts)
    with pytest.raises(ValueError, match="another corpus"):
        expect(aligner, IndexedCorpus.build(Bitext.from_lines(["a"], ["b"]), ALL_MODELS))


@given(
    st.lists(st.tuples(LINES, LINES), max_size=6),
    st.sampled_from([0, 0.15]),
    st.sampled_from([0, 0.15, "fit"]),
    st.sampled_from([ALL_MODELS, WITH_HMM]),
)
def test_any_small_corpus_gives_sound_links(pairs, null, concentration, models):
    bitext = Bitext.from_lines([e for e, _ in pairs], [f for _, f in pairs])
    settings = models.model_copy(update={"null_probability": null, "concentration": concentration})
    sources, _ = cooccurring_words(IndexedCorpus.build(bitext, settings))
    for word, row in zip(bitext.target.vocab.words, sources, strict=True):
        together = {given for e, f in pairs if word in f for given in e.split()}
        assert row.tolist() == sorted(map(bitext.source.vocab.words.index, together))
    result = align_words(bitext, settings, threads=1)
    assert all(math.isfinite(row["perplexity"]) for row in result.aligner.likelihoods)
    assert np.isfinite(result.scores).all()
    kinds = (result.forward, result.reverse, result.scored.links)
    for (e, f), forward, reverse, scored in zip(pairs, *(links.tolist() for links in kinds), strict=True):
        assert all(i < len(e.split()) and j < len(f.split()) for i, j in forward + reverse + scored)
        assert len({j for _, j in forward}) == len(forward)
        assert len({i for i, _ in reverse}) == len(reverse)
        if e and not null:
            assert len(forward) == len(f.split())


@pytest.mark.parametrize("settings", [ALL_MODELS, WITH_HMM])
def test_a_sentence_of_a_thousand_tokens(cipher, settings):
    source, target = (" ".join(f"{side}{i % 30}" for i in range(1000)) for side in "st")
    result = align_words(Bitext.from_lines([source, *cipher[0]], [target, *cipher[1]]), settings)
    assert result.reverse[0].tolist() == [[i, i] for i in range(1000)]


@pytest.mark.parametrize("concentration", [0.01, 0.3])
def test_the_concentration_that_drew_the_counts_is_found(concentration):
    chance = np.random.default_rng(0)
    counts = chance.multinomial(100, chance.dirichlet([concentration] * 50, 400))
    given, words = np.nonzero(counts)
    assert fit_concentration(counts[given, words], given, 50) == pytest.approx(concentration, rel=0.1)


def test_word_forms():
    words = ["Häuser", "HÄUSERN", "1234567", "İz", "IRMAK", "ırmak", "a"]
    assert " ".join(word_forms(words, AlignSettings())) == "häuse häuse 1234567 iz irmak irmak a"
    assert word_forms(["￭,", "￭"], AlignSettings()) == [",", "￭"]
    assert list(word_forms(words, AlignSettings(lowercase=False, stem_length=0))) == words


@pytest.mark.parametrize("models", [[], "ibm3", 2, ["ibm1", None], "hmm", "ibm1,hmm,ibm2"])
def test_bad_models_are_refused(models):
    with pytest.raises(ValidationError):
        AlignSettings(models=models)
