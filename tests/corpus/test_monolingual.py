from smtflow.core.text import Bitext
from smtflow.corpus.monolingual import read_monolingual
from smtflow.text.preprocessor import Preprocessor


def test_it_is_prepared_as_the_target_side_and_lacks_the_references(tmp_path):
    preprocessor, _ = Preprocessor.train(Bitext.from_lines(["x"], ["see the dog and the Rhine"]))
    (tmp_path / "news").write_text("The dog <s>\n\n  \nThe Rhine\rTHE END\n")
    text = read_monolingual(tmp_path / "news", preprocessor, ["The end", ""])
    assert text.lines() == ["the dog <s>", "the Rhine"]
