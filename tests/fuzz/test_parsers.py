"""Whatever a parser accepts must also work in the stages that follow it."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from smtflow.align.files import read_directions
from smtflow.align.symmetrize import symmetrize
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import Weights
from smtflow.core.nbest_format import nbest_lines, read_nbest
from smtflow.core.text import Bitext, Text
from smtflow.decide.mbr import MbrRule
from smtflow.decode.decoder import Decoder
from smtflow.decode.features.language_model import LanguageModel
from smtflow.decode.moses import load_moses
from smtflow.experiment.run import Run
from smtflow.lm.arpa import read_arpa, write_arpa
from smtflow.lm.model import NgramModel
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.table import PhraseTable
from smtflow.rerank.features.registry import add_features
from smtflow.settings.align import SymmetrizeSettings
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.phrases import PhraseSettings

SOURCES = ["das haus ist klein", "", "klein neu das"]


def check_decoding(decoder):
    few = decoder.settings.model_copy(update={"nbest": 3})
    lists = replace(decoder, settings=few).decode(Text.from_lines(SOURCES), 1)
    assert len(lists.first()) == len(SOURCES) and lists.sizes.all()
    assert np.isfinite(lists.scores).all() and np.isfinite(lists.features).all()


@pytest.mark.parametrize("name", ["moses.ini", "table", "reordering", "lm.arpa"])
def test_a_moses_model_that_loads_decodes(files, fuzz, name):
    assert load_moses(files / "moses.ini").decode(Text.from_lines(SOURCES)).first()[0] == "the house is small"
    fuzz(files / name, lambda: check_decoding(load_moses(files / "moses.ini")))


def test_a_language_model_that_loads_scores_the_same_when_written_again(files, fuzz):
    text = Text.from_lines(["the house is small", "", "small new the"])

    def use():
        model = read_arpa(files / "lm.arpa", 1)
        assert np.isfinite(model.score(text, 1)).all()
        write_arpa(model, files / "again.arpa", 1)
        assert read_arpa(files / "again.arpa", 1).score(text, 1) == pytest.approx(model.score(text, 1), 1e-5)

    fuzz(files / "lm.arpa", use)


def test_lists_that_load_are_written_and_chosen_from(files, fuzz):
    def use():
        lists = read_nbest(files / "nbest")
        write_lines(files / "again", nbest_lines(lists))
        again = read_nbest(files / "again")
        assert (again.layout, again.sizes.tolist()) == (lists.layout, lists.sizes.tolist())
        assert np.isfinite(add_features(lists, threads=1).features).all()
        chosen = MbrRule.build().choose(lists, lists.candidates.lines(), 1).rows
        assert lists.sentence_of_each_candidate()[chosen].tolist() == list(range(len(lists)))

    fuzz(files / "nbest", use)


def test_links_that_load_are_merged_and_give_phrases(files, fuzz):
    bitext = Bitext.from_lines(read_lines(files / "source"), read_lines(files / "target"))
    write_lines(files / "reverse", read_lines(files / "links"))

    def use():
        forward, reverse = read_directions(files / "links", files / "reverse")
        assert len(symmetrize(forward, reverse, SymmetrizeSettings(), 1)) == len(forward)
        assert np.isfinite(extract_phrases(bitext, forward, PhraseSettings(), 1).scores).all()

    fuzz(files / "links", use)


@pytest.mark.parametrize("variants", ["", "grid: {lm.order: [2, 3]}\nlearning_curve: [2]\n"])
def test_a_config_that_loads_plans_a_run(files, fuzz, variants):
    path = files / "config.yaml"
    path.write_text(variants + path.read_text())

    def use():
        assert Run(path, []).experiments["main"].jobs["build_system"].address

    fuzz(path, use)


@dataclass(frozen=True)
class Stored:
    table: PhraseTable
    language_model: NgramModel
    weights: Weights
    search: DecodeSettings


@pytest.mark.parametrize("name", ["model.json", "table.targets.values.npy", "language_model.transitions.npy"])
def test_a_stored_model_whose_headers_load_decodes(files, fuzz, name):
    decoder, folder = load_moses(files / "moses.ini"), files / "model"
    save_model(Stored(decoder.table, read_arpa(files / "lm.arpa"), decoder.weights, decoder.settings), folder)
    header, body = (folder / name).read_bytes(), b""
    if name.endswith(".npy"):
        # Loading reads no array's body, and so cannot check one.
        end = header.index(b"\n") + 1
        header, body = header[:end], header[end:]
    (files / name).write_bytes(header)

    def use():
        (folder / name).unlink()
        (folder / name).write_bytes((files / name).read_bytes() + body)
        stored = load_model(Stored, folder)
        features = [*decoder.features[:-1], LanguageModel(stored.language_model, "LM0")]
        check_decoding(Decoder(stored.table, features, stored.weights, stored.search))

    fuzz(files / name, use)
