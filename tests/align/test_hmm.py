import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.align import grid as grids
from smtflow.align.alignment import align_pairs, map_batches, posteriors_of
from smtflow.align.error_rate import GoldLinks, alignment_error_rate
from smtflow.align.hmm.emissions import CONCENTRATION, LIKENESS_BONUS, LIKENESS_PRIOR, Emissions
from smtflow.align.hmm.estimation import LEAST_LINK
from smtflow.align.hmm.forward_backward import COUNT_UNIT, Chain, forward_backward
from smtflow.align.hmm.model import FARTHEST_BACK, JUMPS
from smtflow.align.hmm.words import Words
from smtflow.align.training import align_words, train_aligner
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged
from smtflow.core.text import Bitext
from smtflow.settings.align import AlignSettings


def slow_forward_backward(emissions, nulls, jumps, classes):
    """With whole matrices. The state is the last linked position: start, words, end."""
    words = emissions.shape[1]
    moves = np.zeros((words + 2, words + 2, JUMPS + 1))
    for state, row in enumerate(jumps[[0, *classes]]):
        for goal in range(1, words + 2):
            moves[state, goal, JUMPS] = row[JUMPS] / (words + 1)
            if 0 <= (jump := goal - state + FARTHEST_BACK) < JUMPS:
                moves[state, goal, jump] = row[jump]
        moves[state] /= moves[state].sum()
    emitted = [*np.pad(emissions, ((0, 0), (1, 1))), np.eye(words + 2)[-1]]
    steps = [
        moves.sum(2) * row + null * np.eye(words + 2) for row, null in zip(emitted, [*nulls, 0], strict=True)
    ]
    before, after = [np.eye(words + 2)[0]], [np.ones(words + 2)]
    for early, late in zip(steps, steps[::-1], strict=True):
        before.append(before[-1] @ early)
        after.insert(0, late @ after[0])
    total = before[-1].sum()
    taken = np.array(
        [
            before[j][:, None, None] * moves * (row * after[j + 1])[:, None] / total
            for j, row in enumerate(emitted)
        ]
    )
    counts = np.zeros(jumps.shape)
    np.add.at(counts, [0, *classes], taken.sum((0, 2))[:-1])
    return taken.sum((1, 3))[:-1, 1:-1], counts, np.log(total)


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=3), st.booleans())
def test_forward_backward_equals_whole_matrices(shapes, is_transposed):
    chance = np.random.default_rng(0)
    jumps = chance.random((4, JUMPS + 1), np.float32)
    classes = Ragged.from_rows(chance.integers(1, 4, words) for _, words in shapes)
    nulls = Ragged.from_rows((chance.random(length) for length, _ in shapes), np.float32)
    emissions = [chance.lognormal(0, 3, shape) for shape in shapes]
    cells = grids.empty_grid(classes, nulls).forward
    cells.values[:] = np.concatenate([(each.T if is_transposed else each).ravel() for each in emissions])

    counts = forward_backward(Chain(jumps, classes.values, nulls.values, is_transposed), cells, True)

    slow = [
        slow_forward_backward(*sentence, jumps, given)
        for *sentence, given in zip(emissions, nulls, classes, strict=True)
    ]
    posteriors, jump_counts, likelihoods = zip(*slow, strict=True)
    assert cells.values == pytest.approx(np.concatenate([each.ravel() for each in posteriors]), abs=1e-4)
    assert counts.nulls / COUNT_UNIT == pytest.approx(
        np.concatenate([1 - each.sum(1) for each in posteriors]), abs=1e-4
    )
    assert counts.jumps / COUNT_UNIT == pytest.approx(sum(jump_counts), abs=1e-3)
    assert counts.log_likelihoods / COUNT_UNIT == pytest.approx(likelihoods, abs=1e-3)


def test_counts_and_emissions_equal_the_formulas():
    sources = ["kleines Haus", "kleine Häuser", "Hausboot Haus", "kleiner Garten", "Garten"]
    targets = ["small house", "smaller houses", "houseboat house", "small garden", "gardens"]
    bitext, settings = Bitext.from_lines(sources, targets), AlignSettings(backoff=(4,), hmm_iterations=2)
    earlier = train_aligner(bitext, settings.model_copy(update={"hmm_iterations": 1}))
    forward, reverse = posteriors_of(earlier, bitext)(0, len(bitext)).grid
    links, totals, seen = defaultdict(float), defaultdict(float), Counter()
    for start, source, target in zip(forward.starts, sources, targets, strict=False):
        e, f = source.lower().split(), target.split()
        seen.update(
            (side, cut, word[:cut]) for side, words in enumerate((e, f)) for word in words for cut in (99, 4)
        )
        for i, j in np.ndindex(len(e), len(f)):
            agreed = forward.values[start + j * len(e) + i] * reverse.values[start + i * len(f) + j]
            for cut in (99, 4) if agreed > LEAST_LINK else ():
                links[cut, e[i][:cut], f[j][:cut]] += agreed
                totals[0, cut, e[i][:cut]] += agreed
                totals[1, cut, f[j][:cut]] += agreed

    def ratio(pair, given, dice):
        value = 1 + LIKENESS_PRIOR * dice**2
        for cut in (4, 99):
            count, frequency = (
                links[cut, pair[0][:cut], pair[1][:cut]],
                max(seen[1 - given, cut, pair[1 - given][:cut]], 1) / 9,
            )
            value = (count**2 / (count + 1) / frequency + CONCENTRATION * value) / (
                totals[given, cut, pair[given][:cut]] + CONCENTRATION
            )
        return value * (1 + LIKENESS_BONUS * dice**2)

    hmm, new = (
        train_aligner(bitext, settings).hmm,
        Bitext.from_lines(["haus kleinem neu"], ["house smallest"]),
    )
    e, f = Words.of(new.source, settings, hmm.source.forms), Words.of(new.target, settings, hmm.target.forms)
    grid = grids.empty_grid(e.sentences, f.sentences)
    Emissions(hmm, e, f, settings).fill(e.sentences, f.sentences, grid)
    for j, i in np.ndindex(2, 3):
        bits = [
            np.bitwise_count(each.view(np.uint64)).sum()
            for each in (e.sketches[i] & f.sketches[j], e.sketches[i], f.sketches[j])
        ]
        pair, dice = (new.source.vocab[i], new.target.vocab[j]), 2 * bits[0] / (bits[1] + bits[2])
        found = [cells.values[3 * j + i] for cells in grid]
        assert found == pytest.approx([ratio(pair, 0, dice), ratio(pair, 1, dice)], rel=1e-3)


@pytest.mark.parametrize("models", ["ibm1,ibm2,hmm", "ibm1,hmm"])
def test_nearly_all_true_links_are_found(cipher, bitext, models):
    true = Links.from_pairs(cipher[2])
    assert (
        alignment_error_rate(align_words(bitext, AlignSettings(models=models)).links(), GoldLinks(true, true))
        < 2
    )


@pytest.mark.parametrize("models", ["ibm1,ibm2", "ibm1,ibm2,hmm"])
def test_a_pair_aligns_alike_alone_and_in_any_batch(cipher, bitext, models, monkeypatch):
    whole = align_words(bitext, AlignSettings(models=models))
    alone = align_pairs(whole.aligner, Bitext.from_lines([cipher[0][7]], [cipher[1][7]]))
    assert alone.scored.lines() == whole.scored.lines()[7:8]
    assert alone.scores[0] == whole.scores[7]
    monkeypatch.setattr(grids, "BATCH_CELLS", 200)
    assert align_words(bitext, AlignSettings(models=models)).scored.lines() == whole.scored.lines()
    parts = map_batches(lambda batch: batch.links().lines(), whole.aligner, bitext, threads=2)
    assert [line for part in parts for line in part] == whole.links().lines()


@pytest.mark.parametrize("models", ["ibm1,ibm2", "ibm1,ibm2,hmm"])
def test_new_pairs_are_aligned_and_scored(bitext, models):
    aligner = train_aligner(bitext, AlignSettings(models=models))
    sources, targets = (
        ["s1 s2 xyz s3 s4", "s1 s2 s3", "", "qq ww"],
        ["t1 t2 abc t3 um t4", "t7 t8 t9", "t1", "bb nn"],
    )
    result = align_pairs(aligner, Bitext.from_lines(sources, targets))
    assert {"0-0", "1-1", "3-3", "4-5"} <= set(result.links().lines()[0].split())
    assert result.scores[0] > 1 > 0.1 > result.scores[1:].max()


def test_stems_and_spelling_link_unseen_words():
    chance = random.Random(0)
    lexicon = {"красн": "red", "машин": "car", "город": "town", "книг": "book"}
    lexicon |= {
        a + b + "ьъ": (c + d) * 2
        for a, c in zip("бвгдж", "bfghj", strict=True)
        for b, d in zip("лмнпр", "qvxyz", strict=True)
    }
    stems = [chance.sample(sorted(lexicon), 3) for _ in range(300)]
    sources = [" ".join(stem + chance.choice("аыу") for stem in row) for row in stems]
    targets = [" ".join(lexicon[stem] for stem in chance.sample(row, 3)) for row in stems]
    bitext = Bitext.from_lines(sources, targets)
    new = Bitext.from_lines(["городом красном", "Мартин Дублин"], ["red town", "Dublin Martin"])

    def crossed(**settings):
        links = align_pairs(train_aligner(bitext, AlignSettings(**settings)), new).links()
        return [line == "0-1 1-0" for line in links.lines()]

    assert crossed() == [True, True]
    assert crossed(spelling=0) == [True, False]
    assert crossed(backoff=()) == [False, True]


def test_an_article_with_no_translation_goes_with_its_noun():
    chance = random.Random(0)
    rows = [chance.sample(range(10, 40), 3) for _ in range(200)]
    sources = [f"e{a} the e{b} e{c}" if a % 2 else f"the e{a} e{b} e{c}" for a, b, c in rows]
    targets = [" ".join(f"{word}zzzzzzzzzzzz" for word in row) for row in rows]
    links = align_words(Bitext.from_lines(sources, targets)).links().lines()
    assert links == ["0-0 1-1 2-1 3-2" if a % 2 else "0-0 1-0 2-1 3-2" for a, _, _ in rows]
