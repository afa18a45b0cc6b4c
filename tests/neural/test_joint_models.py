import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.lines import write_lines
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.ragged import Ragged
from smtflow.core.text import Bitext, Text
from smtflow.neural import training
from smtflow.neural.contexts import EDGE, FARTHEST_JUMP, JUMPS, steps_of
from smtflow.neural.joint_models import JointModels, joint_scores, train_joint_models
from smtflow.neural.network import DENSE_OUTCOMES, SLOTS, Examples
from smtflow.neural.shortlist import COMMON_WORDS, OTHER, Shortlist
from smtflow.neural.training import Gradients, Sizes, dense_layers, initial_network
from smtflow.settings.neural import NeuralSettings

SMALL = NeuralSettings(embedding_size=16, hidden_size=32, epochs=12)


@given(st.integers(0, 9), st.integers(0, 6), st.data())
def test_steps_follow_the_definition(sources, targets, data):
    cells = [(i, j) for i in range(sources) for j in range(targets)]
    links = data.draw(st.lists(st.sampled_from(cells), unique=True)) if cells else []
    source, target = list(range(11, 11 + sources)), list(range(31, 31 + targets))
    texts = Ragged.from_rows([[5], source]), Ragged.from_rows([[6], target])
    steps = steps_of(*texts, Links.from_pairs([[(0, 0)], links]), np.arange(2), (2, 1))

    affiliated = [sources]
    for position in reversed(range(targets)):
        own = [i for i, j in links if j == position]
        affiliated.insert(0, sum(own) // len(own) if own else affiliated[0])
    jumps = (
        np.clip(np.diff([-1, *affiliated, sources + 1]) - 1, -FARTHEST_JUMP, FARTHEST_JUMP) + FARTHEST_JUMP
    )
    assert steps.window[2:].tolist() == [[EDGE, *source, EDGE, EDGE][i : i + 3] for i in affiliated]
    assert steps.history[2:].tolist() == [[EDGE, EDGE, *target][j : j + 2][::-1] for j in range(targets + 1)]
    assert steps.words[2:].tolist() == [*target, EDGE]
    assert (steps.arrivals[2:].tolist(), steps.departures[2:].tolist()) == (
        jumps[:-1].tolist(),
        jumps[1:].tolist(),
    )


def test_a_counted_step_is_judged_without_itself():
    sources, targets = np.array([1, 1, 1, 1]), COMMON_WORDS + np.array([5, 5, 2, -1])
    shortlist = Shortlist.count(sources, targets, (3, 300))
    assert shortlist.outcomes(sources, targets).outcomes.tolist() == [
        OTHER + 2,
        OTHER + 2,
        OTHER + 1,
        OTHER - 1,
    ]
    own = shortlist.outcomes(sources, targets, were_counted=True)
    assert own.outcomes.tolist() == [OTHER + 2, OTHER + 2, OTHER, OTHER - 1]
    assert np.exp(own.shifts) == pytest.approx([0.5, 0.5, 0, 1], abs=1e-6)


def test_gradients_equal_finite_differences():
    chance, rows = np.random.default_rng(0), np.arange(40)

    def draw(high, *shape):
        return chance.integers(high, size=shape, dtype=np.int32)

    words = COMMON_WORDS - 2 + draw(6, 40)
    examples = Examples(draw(12, 9, 3), draw(9, 40, SLOTS), draw(3, 40), words, draw(JUMPS, 40))
    network, own = initial_network(examples, Sizes(12, 3, COMMON_WORDS + 4), SMALL, chance)
    for matrix in (network.output_weights, network.listed_weights):
        matrix += chance.normal(0, 0.3, matrix.shape)
    dropout = (2 * (chance.random((40, 32)) > 0.5)).astype(np.float32)
    parameters = [*dense_layers(network), network.embeddings, network.listed_weights]

    def loss(weights, biases, outputs, output_biases, embeddings, listed):
        embedded = embeddings[examples.pieces[examples.inputs]].sum(axis=2).reshape(40, -1)
        total = 0
        for row, hidden in enumerate(np.maximum(embedded @ weights + biases, 0) * dropout):
            entries = slice(*network.shortlist.words.offsets[examples.sources[row] :][:2])
            extra = (
                listed[network.shortlist.words.values[entries]] @ hidden + network.shortlist.logits[entries]
            )
            extra[own.slots[row]] += own.shifts[row]
            dense, jumps = np.split(hidden @ outputs + output_biases, [DENSE_OUTCOMES])
            for logits, right in ((np.append(dense, extra), own.outcomes[row]), (jumps, examples.jumps[row])):
                total += np.logaddexp.reduce(logits) - logits[right]
        return total

    gradients = Gradients(network)
    found = [
        *gradients.add(examples, own, rows, dropout),
        gradients.embeddings.values,
        gradients.listed.values,
    ]
    for varied, gradient in enumerate(found):
        direction = chance.normal(0, 1e-6, parameters[varied].shape)
        ends = [
            loss(
                *(
                    each + sign * direction if n == varied else each.astype(float)
                    for n, each in enumerate(parameters)
                )
            )
            for sign in (1, -1)
        ]
        assert gradient.ravel() @ direction.ravel() == pytest.approx(
            (ends[0] - ends[1]) / 2, rel=0.01, abs=1e-8
        )


@pytest.fixture(scope="module")
def corpus():
    """`Bank` is `bench` if `Park` stands three words later. The last two words always swap."""
    chance, sources, targets = random.Random(0), [], []
    for _ in range(600):
        a, b, (place, noun) = (
            chance.randrange(9),
            chance.randrange(9),
            chance.choice([("Park", "bench"), ("Geld", "bank")]),
        )
        sources.append(f"Bank s{a} s{b} {place}")
        targets.append(f"{noun} t{a} {place.lower()} t{b}")
    return Bitext.from_lines(sources, targets), Links.from_lines(["0-0 1-1 2-3 3-2"] * 600)


def test_the_models_learn_context_and_order(corpus, tmp_path):
    save_model(train_joint_models(*corpus, SMALL), tmp_path / "models")
    models, sources = (
        load_model(JointModels, tmp_path / "models"),
        Text.from_lines(["Bank s1 s2 Park", "", "neu"]),
    )
    candidates = Text.from_lines(["bench t1 park t2", "bank t1 park t2", "bench t1 t2 park", "", "new"])
    links = Links.from_lines(["0-0 1-1 2-3 3-2", "0-0 1-1 2-3 3-2", "0-0 1-1 2-2 3-3", "", "0-0"])
    scores = joint_scores(models, sources, candidates, np.array([0, 3, 4, 5]), links)
    right, wrong_word, wrong_order = scores[:3]
    assert (right > -1.5).all()
    assert (right - wrong_word > 2)[[0, 2]].all()
    assert (right - wrong_order > 2)[[1, 3]].all()
    assert np.isfinite(scores).all()
    alone = joint_scores(
        models, sources.slice(0, 1), candidates.slice(0, 3), np.array([0, 3]), links.slice(0, 3)
    )
    assert alone.tolist() == scores[:3].tolist()


def test_the_cap_holds_and_only_the_seed_matters(corpus, monkeypatch):
    batches, add = [], Gradients.add
    monkeypatch.setattr(Gradients, "add", lambda *arguments: batches.append(1) or add(*arguments))
    capped = SMALL.model_copy(update={"max_words": 4 * training.BATCH})
    one, two, other = (
        train_joint_models(*corpus, capped, seed, threads).backward.hidden_weights.tobytes()
        for seed, threads in ((0, 1), (0, 2), (1, 1))
    )
    assert one == two != other
    assert len(batches) == 3 * 2 * 4


def test_the_commands_rerank_another_systems_lists(corpus, smtflow, tmp_path):
    sources, targets = corpus[0].source.lines(), corpus[0].target.lines()
    for name, lines in (
        ("train.s", sources),
        ("train.t", targets),
        ("dev.s", sources[:60]),
        ("dev.t", targets[:60]),
    ):
        write_lines(tmp_path / name, lines)
    nouns = ("bank", "bench")
    lists = (
        f"{n} ||| {noun} {targets[n].split(maxsplit=1)[1]} ||| F= 0 ||| 0"
        for n in range(60)
        for noun in nouns
    )
    write_lines(tmp_path / "lists", lists)
    smtflow(
        "train-neural",
        "train.s",
        "train.t",
        "-o",
        "joint",
        "--hidden-size",
        "32",
        "--epochs",
        "9",
        cwd=tmp_path,
    )
    options = ("--reference", "dev.t", "--source", "dev.s", "--joint-models", "joint", "--features", "none")
    assert smtflow("rerank", "lists", *options, cwd=tmp_path).stdout.splitlines() == targets[:60]
