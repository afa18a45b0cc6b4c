from itertools import combinations

import numpy as np
import pytest

from smtflow.core.annotated import Annotated
from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.reorder.learnt import LearntOrder, train_reorderer
from smtflow.reorder.lessons import best_linked, target_places
from smtflow.reorder.network import UNITS, Network
from smtflow.reorder.order import permute
from smtflow.reorder.pairs import Lesson


def plain(*lines):
    return Annotated(Text.from_lines(lines))


def verb_final(count, seed):
    """Lines of clauses with the verb second, and links that put it last."""
    random, lines, links = np.random.default_rng(seed), [], []
    for _ in range(count):
        words, targets = [], []
        for _ in range(random.integers(1, 3)):
            start, objects = len(words), random.choice(["NULL", "<s>", "|||", "rice"], random.integers(1, 4))
            words += [random.choice(["he", "she"]), f"v{random.integers(200)}ing", *objects, "."]
            targets += [start, len(words) - 2, *range(start + 1, len(words) - 2), len(words) - 1]
        lines.append(" ".join(words))
        links.append(list(enumerate(targets)))
    return lines, Links.from_pairs(links)


@pytest.fixture(scope="module")
def model():
    lines, links = verb_final(400, 0)
    return train_reorderer(plain(*lines), links)


def test_new_text_is_reordered_by_a_stored_model(model, tmp_path):
    save_model(model, tmp_path / "order")
    source = plain("she singing rice NULL . he going ||| .", "", "he")
    orders = load_model(LearntOrder, tmp_path / "order").orders(source, 3)
    assert permute(source.words, orders.best).lines() == ["she rice NULL singing . he ||| going .", "", "he"]
    assert orders.offsets.tolist() == [0, 3, 4, 5]
    assert len(model.orders(plain())) == 0


def test_blocks_hold(model):
    source, none, third = plain("he going rice rice rice ."), np.zeros(6, bool), np.arange(6) == 3
    assert model.orders(source, blocks=(third, none)).best.tolist() == [[0, 2, 1, 3, 4, 5]]
    assert model.orders(source, blocks=(none, np.arange(6) == 1)).best.tolist() == [[0, 1, 2, 3, 4, 5]]
    with pytest.raises(InputError, match="each of the 6 tokens"):
        model.orders(source, blocks=(none, none[1:]))


def test_threads_and_long_lines(model):
    source = plain(*verb_final(600, 1)[0], "he going rice . " * 250)
    one, three = model.orders(source, 2, threads=1), model.orders(source, 2, threads=3)
    assert one.positions.tolist() == three.positions.tolist()
    assert one.scores.tolist() == three.scores.tolist()
    assert sorted(one.best[-1]) == list(range(1000))


def test_tags_decide_where_words_cannot():
    source = Annotated(Text.from_lines(["a a"] * 200), {"tag": Text.from_lines(["V N", "N V"] * 100)})
    model = train_reorderer(source, Links.from_lines(["0-1 1-0", "0-0 1-1"] * 100))
    assert model.orders(source).best.tolist()[:2] == [[1, 0], [0, 1]]
    with pytest.raises(InputError, match="learnt from tags"):
        model.orders(plain("a a"))


@pytest.mark.parametrize("lines", [[], ["", "a b"]])
def test_with_nothing_to_learn_the_order_stays(lines):
    model = train_reorderer(plain(*lines), Links.from_lines([""] * len(lines)))
    assert model.orders(plain("a b c")).best.tolist() == [[0, 1, 2]]


def test_lessons():
    sentences = Ragged.from_rows([range(4), range(2), range(3)])
    links = Links.from_lines(["1-2 1-3 2-0", "0-0", "0-2 1-1 2-0"])
    assert target_places(sentences, links)[0].tolist() == [2.5, 2.5, 0, 0, 0, 0, 2, 1, 0]
    assert best_linked(sentences, links, 3).tolist() == [2]
    assert best_linked(sentences, links, 100).tolist() == [0, 2]


def slow_log_odds(arrays, vectors):
    entering, biases, recurrent, roles, distances, output = arrays

    def squash(values):
        values = values.clip(-3, 3)
        return values * (27 + values**2) / (27 + 9 * values**2)

    for layer in range(len(entering)):
        gates = (vectors @ entering[layer] + biases[layer]).reshape(len(vectors), 2, -1)
        outputs = np.zeros((len(vectors), 2, UNITS))
        for side in range(2):
            cell = state = np.zeros(UNITS)
            for token in range(len(vectors))[:: 1 - 2 * side]:
                enter, keep, show, new = squash(gates[token, side] + state @ recurrent[layer, side]).reshape(
                    4, -1
                )
                cell = (1 + keep) / 2 * cell + (1 + enter) / 2 * new
                outputs[token, side] = state = (1 + show) / 2 * squash(cell)
        vectors = vectors + outputs.reshape(vectors.shape)
    left, right, between = np.split(vectors @ roles, 3, axis=1)
    return {
        (i, j): (left[i] + right[j] + between[i + 1 : j + 1].max(axis=0) + distances[j - i]).clip(0) @ output
        for i, j in combinations(range(len(vectors)), 2)
        if j - i < len(distances)
    }


def test_the_network_and_its_gradient_match_a_slow_twin():
    random = np.random.default_rng(0)
    network = Network(
        *(np.float32(random.normal(0, 0.1, a.shape)) for a in Network.at_random(4, random).arrays)
    )
    vectors, weights = np.float32(random.normal(size=(8, 2 * UNITS))), np.float32(random.random(8))
    lesson = Lesson(
        np.array([0, 6, 8]), np.float32([3, 1, 1, 5, 0, 2, 1, 0]), weights, np.float32([0, 3, 2, 1])
    )

    def pairs(*arrays):
        for start, end in (0, 6), (6, 8):
            for (i, j), odds in slow_log_odds(arrays[1:], arrays[0][start:end]).items():
                yield start + i, start + j, odds

    def loss(*arrays):
        return sum(
            weights[i]
            * weights[j]
            * lesson.distance_weights[j - i]
            * np.logaddexp(0, -odds if lesson.targets[j] < lesson.targets[i] else odds)
            for i, j, odds in pairs(*arrays)
        )

    arrays, fast = [vectors, *network.arrays], network.log_odds(vectors, lesson.offsets)
    for i, j, odds in pairs(*arrays):
        assert fast[i, j - i] == pytest.approx(odds, abs=1e-5)
    slopes, by_vectors = network.slopes(vectors, lesson)
    arrays = [np.float64(array) for array in arrays]
    for place, slope in enumerate([by_vectors, *slopes.arrays]):
        moved = [*arrays[:place], arrays[place] + 1e-7 * np.float64(slope), *arrays[place + 1 :]]
        # The backward pass takes the slope of tanh for that of its approximant.
        assert (loss(*moved) - loss(*arrays)) / 1e-7 == pytest.approx((slope**2).sum(), rel=0.05)


def test_the_commands(smtflow, tmp_path):
    lines, links = verb_final(400, 0)
    (tmp_path / "text").write_text("\n".join(lines))
    (tmp_path / "links").write_text("\n".join(links.lines()))
    smtflow("reorder", "train", "text", "links", "-o", "order", cwd=tmp_path)
    done = smtflow(
        "reorder", "apply", "order", "--nbest", 2, "--positions", stdin="\nhe going rice .\n", cwd=tmp_path
    )
    assert done.stdout.splitlines()[:2] == ["0\t0.0000\t\t", "1\t0.0000\the rice going .\t0 2 1 3"]
    (tmp_path / "moved").write_text("\t\nb a\t1 0\n")
    done = smtflow("reorder", "measure", "--positions", "moved", stdin="\n0-1 1-0\n", cwd=tmp_path)
    assert "kendall_tau\t-1.0000\t1.0000" in done.stdout
