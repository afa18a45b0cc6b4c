import pytest

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import TokenizedPairs, finish_corpus, prepare_corpus, tokenize_pairs
from smtflow.settings.prepare import PrepareSettings
from smtflow.text.preprocessor import Preprocessor

DEFAULTS = PrepareSettings()
BOTH = {"hold_out_dev": True, "hold_out_test": True}


def numbered(count, start="Das"):
    return Pairs.from_lines(
        [f"{start} ist das Haus {n}." for n in range(count)],
        [f"The house {n}, the end." for n in range(count)],
    )


def test_each_dropped_pair_has_its_reason_and_line():
    odd = Pairs.from_lines(
        ["", "w " * 101, "kurz", "Das ist das Haus 0."],
        ["x", "w " * 101, "w " * 30, "The house 0, the end."],
        "odd",
    )
    pairs = Pairs.concatenate([numbered(10), odd])
    assert prepare_corpus(pairs, DEFAULTS).dropped.counts == {"empty": 1, "too_long": 1, "length_ratio": 1}
    corpus = prepare_corpus(pairs, PrepareSettings(drop_duplicates=True))
    assert corpus.dropped.pairs == odd
    assert corpus.dropped.reasons == ["empty", "too_long", "length_ratio", "duplicate"]
    assert corpus.train.source.lines() == [f"das ist das Haus {n} ￭." for n in range(10)]
    assert set(corpus.train.source.vocab.words) == {"das", "ist", "Haus", "￭.", *"0123456789"}
    assert corpus.dev is corpus.test is None


def test_the_ratio_is_judged_against_the_corpus():
    pairs = Pairs.from_lines(["w " * 20] * 6, ["字" * 120] * 5 + ["字" * 20])
    assert prepare_corpus(pairs, DEFAULTS).dropped.pairs.lines == [6]


@pytest.mark.parametrize(("count", "size"), [(3, 1), (20, 2), (500, 30)])
def test_held_out_sources_are_nowhere_else(count, size):
    pairs = Pairs.concatenate([numbered(count), numbered(count, "das"), numbered(count)])
    corpus = prepare_corpus(pairs, PrepareSettings(dev_size=30, test_size=30), **BOTH)
    dev, test = ({line.split()[-1][:-1] for line in part.source} for part in (corpus.dev, corpus.test))
    train = {line.split()[-2] for line in corpus.train.source.lines()}
    assert len(dev) == len(test) == len(corpus.dev) == size
    assert sorted(map(int, [*dev, *test, *train])) == list(range(count))
    assert corpus.dev.references == [
        [f"The house {line.split()[-1][:-1]}, the end." for line in corpus.dev.source]
    ]
    assert corpus.dropped.counts == {"held_out": 6 * size}
    assert dev.isdisjoint(corpus.preprocessor.casing.source.forms.words)


def test_the_test_set_depends_on_the_seed_but_not_on_dev_or_filters():
    pairs = Pairs.concatenate([numbered(100), Pairs.from_lines(["Kurz"], ["Short"])])
    test = prepare_corpus(pairs, DEFAULTS, **BOTH).test
    assert prepare_corpus(pairs, PrepareSettings(max_ratio=1.01), hold_out_test=True).test == test
    assert prepare_corpus(pairs, DEFAULTS, **BOTH, seed=1).test != test


def test_slices_give_the_same_corpus():
    pairs = Pairs.concatenate(
        [numbered(30), Pairs.from_lines(["京 都", ""], ["Kyoto", ""]), numbered(9, "Es")]
    )
    parts = [tokenize_pairs(pairs.slice(*ends), DEFAULTS, 1) for ends in ((0, 7), (7, 7), (7, 31), (31, 41))]
    sliced = finish_corpus(pairs, TokenizedPairs.concatenate(parts), DEFAULTS, **BOTH)
    whole = prepare_corpus(pairs, DEFAULTS, **BOTH, threads=2)
    assert (sliced.dev, sliced.test, sliced.dropped) == (whole.dev, whole.test, whole.dropped)
    for ours, theirs in (
        (sliced.train.source, whole.train.source),
        (sliced.train.target, whole.train.target),
    ):
        assert (ours.vocab.words, ours.sentences.tolist()) == (theirs.vocab.words, theirs.sentences.tolist())


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (numbered(0), "no sentence pairs"),
        (Pairs.from_lines(["a", ""], ["", "b"]), "dropped: 2 empty"),
        (Pairs.concatenate([numbered(2)] * 50), r"too few distinct sentences \(2\)"),
    ],
)
def test_nothing_to_train_on(pairs, message):
    with pytest.raises(InputError, match=message):
        prepare_corpus(pairs, DEFAULTS, **BOTH)


def test_command(smtflow, tmp_path):
    pairs = numbered(20)
    (tmp_path / "de").write_text("\n".join([*pairs.source, "Allein"]))
    (tmp_path / "en").write_text("\n".join([*pairs.target, "", ""]))
    done = smtflow("prepare-corpus", "de", "en", "-o", "out", "--hold-out-dev", "--dev-size", 1, cwd=tmp_path)
    out = tmp_path / "out"
    assert "kept 19 pairs; dropped: 1 held out, 1 empty" in done.stderr
    assert (out / "dropped.tsv").read_text().splitlines()[-1] == "empty\tde\t21\tAllein\t"
    tokens = (out / "train.target").read_text(encoding="utf-8").splitlines()
    restored = load_model(Preprocessor, out / "preprocessor").restore(tokens, ["Das"] * 19)
    assert sorted([*restored, (out / "dev.target").read_text().strip()]) == sorted(pairs.target)
    failed = smtflow("prepare-corpus", "de", "en", "-o", "out", "--encoding", "x", cwd=tmp_path, fails=True)
    assert "not a text encoding" in failed.stderr
