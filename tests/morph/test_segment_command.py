import pytest

from smtflow.cli.segment import apply, rejoin, train
from smtflow.core.errors import InputError
from smtflow.core.lines import read_lines, write_lines
from smtflow.morph.stored import load_segmenter
from smtflow.morph.words import read_word_counts
from smtflow.settings.morph import TagHmmSettings


def test_train_and_apply(smtflow, verbs, lexicon, tmp_path):
    smtflow("segment", "train", "-", "-o", tmp_path / "model", stdin="\n".join(verbs))
    done = smtflow("segment", "apply", tmp_path / "model", stdin="walked\n\ncook\t7\n")
    assert done.stdout == "walked\twalk ed\n\ncook\tcook\n"
    write_lines(tmp_path / "in", ["walked"])
    apply(tmp_path / "model", input=tmp_path / "in", output=tmp_path / "out", nbest=2)
    expected = [
        f"walked {' '.join(morphs)} {score:.4f}" for morphs, score in lexicon.segment(["walked"], 2)[0]
    ]
    assert read_lines(tmp_path / "out") == expected


@pytest.mark.parametrize("method", ["lexicon", "hmm", "compounds"])
def test_text_goes_there_and_back(method, verbs, tmp_path):
    text, model, cut, back = (tmp_path / name for name in ("text", "model", "cut", "back"))
    write_lines(text, [" ".join(verbs), "", "walk work walkwork ."])
    train(text, output=model, method=method, text=True)
    apply(model, input=text, output=cut, text=True)
    rejoin(input=cut, output=back)
    assert read_lines(cut) != read_lines(text) == read_lines(back)
    with pytest.raises(InputError, match="line 1: this is not one word"):
        apply(model, input=text, output=cut)


def test_an_option_of_another_method_is_refused(tmp_path):
    with pytest.raises(InputError, match="--method hmm"):
        train(tmp_path / "words", output=tmp_path / "model", hmm=TagHmmSettings(iterations=2))


def test_counts_add_up(tmp_path):
    write_lines(tmp_path / "words", ["a\t3", "", "b", "a "])
    assert read_word_counts(tmp_path / "words") == {"a": 4, "b": 1}


@pytest.mark.parametrize("line", ["a 3", "\t3", "a\t0", "a\t1.5", "a\tb", "a\t1\t2"])
def test_a_bad_line_is_named(line, tmp_path):
    write_lines(tmp_path / "words", ["fine", line])
    with pytest.raises(InputError, match="line 2"):
        read_word_counts(tmp_path / "words")


def test_counts_after_commas_are_refused(tmp_path):
    write_lines(tmp_path / "words", ["walk,3", "talk,1"])
    with pytest.raises(InputError, match="Put a tab"):
        read_word_counts(tmp_path / "words")


@pytest.mark.parametrize("method", ["lexicon", "hmm", "compounds"])
def test_threads_change_nothing_and_the_best_heads_the_list(method, verbs, tmp_path):
    words = [*verbs, *verbs, "walkwork", "workswalk", "workscook"]
    write_lines(tmp_path / "words", words)
    found = []
    for threads in (1, 3):
        train(tmp_path / "words", output=tmp_path / str(threads), method=method, threads=threads)
        segmenter = load_segmenter(tmp_path / str(threads))
        found.append(segmenter.segment(words, 3, threads))
        assert segmenter.segment(words, 1, threads) == [each[:1] for each in found[-1]]
    assert found[0] == found[1]
