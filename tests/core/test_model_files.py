import numpy as np
import pytest

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.ragged import Ragged
from smtflow.core.text import Bitext, Text


@pytest.fixture
def folder(tmp_path):
    save_model(Bitext.from_lines(["ein Haus", ""], ["a house", "x"]), tmp_path / "model")
    return tmp_path / "model"


def test_a_model_comes_back_whole(folder):
    bitext = load_model(Bitext, folder)
    assert (bitext.source.lines(), bitext.target.lines()) == (["ein Haus", ""], ["a house", "x"])


@pytest.mark.parametrize("name", ["model.json", "source.sentences.values.npy"])
def test_a_cut_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-4])
    with pytest.raises(InputError, match=f"{name}: .*cut short"):
        load_model(Bitext, folder)


def test_another_kind_of_model_is_refused(folder):
    with pytest.raises(InputError, match="this is a Bitext"):
        load_model(Text, folder)


def test_saving_never_replaces_other_files(folder):
    with pytest.raises(InputError, match="is not a model"):
        save_model(Text.from_lines(["a"]), folder.parent)
    assert len(load_model(Bitext, folder)) == 2


def test_a_shared_array_is_linked_only_if_it_is_whole(tmp_path):
    save_model(Ragged(np.arange(6), np.array([0, 4, 6])), tmp_path / "first")
    loaded = load_model(Ragged, tmp_path / "first")
    save_model(Ragged(loaded.values, loaded.offsets[:2]), tmp_path / "second", share=True)
    assert (tmp_path / "second/values.npy").samefile(tmp_path / "first/values.npy")
    assert load_model(Ragged, tmp_path / "second").offsets.tolist() == [0, 4]
