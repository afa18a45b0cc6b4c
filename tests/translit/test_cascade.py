import math
from itertools import product

import pytest

from smtflow.core.errors import InputError
from smtflow.fst.search import Cascade
from smtflow.settings.translit import ChannelSettings
from smtflow.translit.cascade import SoundPair, read_sound_pairs, train_channel


def test_given_links_are_counted():
    pairs = [SoundPair("S T", "S U T", (1, 1, 2)), SoundPair("S S", "S S", (1, 2))]
    found = Cascade([train_channel(pairs).machine]).best(["S"], 5)
    assert [sounds for sounds, _ in found] == [["S"], ["S", "U"]]
    assert [math.exp(score) for _, score in found] == pytest.approx([2 / 3, 1 / 3], abs=1e-4)


def test_em_learns_the_links_that_it_is_not_given():
    pairs = [SoundPair("S T", "S U T O", (1, 2, 2, 2)), SoundPair("T", "T O"), SoundPair("S T", "S")]
    assert train_channel(pairs, ChannelSettings(use_links=False)).links == [(1, 1, 2, 2), (1, 1), ()]
    assert train_channel(pairs).links == [(1, 2, 2, 2), (1, 1), ()]


@pytest.mark.parametrize("links", ["1 2", "0 1 1", "1 2 1", "1 1 1", "1 x 2"])
def test_links_must_fit(tmp_path, links):
    (tmp_path / "pairs").write_text(f"S T\tS U T\t{links}\n")
    with pytest.raises(InputError, match="line 1: the links do not fit"):
        read_sound_pairs(tmp_path / "pairs")


def test_the_commands(smtflow, tmp_path):
    def run(*arguments, stdin):
        return smtflow("transliterate", *arguments, stdin=stdin, cwd=tmp_path)

    (tmp_path / "words").write_text('F\n(F (F "LOW" 0.25) (F "ROW" 0.5))\n')
    done = run("channel", "-", "-o", "channel", "--links", "links", stdin="L OW\tR O O\nR\tR\nOW\tO O\n")
    assert "iteration 10: perplexity 1.000" in done.stderr
    assert (tmp_path / "links").read_text() == "1 2 2\n1\n1 1\n"
    run("pronunciations", "-", "-o", "sounds", stdin="LOW\tL OW\nROW\tR OW\n")
    done = run("cascade", "words", "sounds", "channel", "--nbest", 3, "--scores", stdin="R O O\nZ\n")
    assert done.stdout == "R O O\tROW\t-0.6931\nR O O\tLOW\t-1.3863\nZ\t\t-inf\n"


def test_threads_share_one_cascade():
    pairs = [SoundPair("S T", "S U T", (1, 1, 2)), SoundPair("S S", "S S", (1, 2))]
    cascade = Cascade([train_channel(pairs).machine])
    inputs = [list(symbols) for symbols in product("STZ", repeat=4)]
    assert cascade.best_of_each(inputs, 3, threads=4) == [cascade.best(symbols, 3) for symbols in inputs]
