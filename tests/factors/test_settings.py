import pytest
import yaml
from pydantic import ValidationError

from smtflow.settings.factors import FactorSettings


def parsed(written):
    return FactorSettings.model_validate(yaml.safe_load(written))


def test_each_side_needs_what_it_is_read_for():
    settings = parsed("""
        annotations: {target: tr.conllu}
        align: {source: stem}
        smoothing: []
        language_models: {tag: 7, lemma: null}
        paths:
          - - translate: lemma->lemma
            - "translate: class -> suffix"
            - generate: lemma + suffix -> word
    """)
    assert settings.needed("source") == ("lemma", "stem", "class")
    assert settings.needed("target") == ("lemma", "suffix", "tag")
    assert settings.paths[0].steps[2].generate == "lemma+suffix -> word"
    assert FactorSettings.model_validate(settings.model_dump(mode="json")) == settings
    assert parsed("align: stem").align.target == "stem"


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("paths: [[{translate: lemma}]]", "not two sides with an arrow"),
        ("paths: [[{translate: pos -> word}]]", "'pos' is not a factor"),
        ("paths: [[{translate: lemma -> lemma}]]", "End with `generate: lemma -> word`"),
        ("paths: [[{generate: lemma -> word}]]", "which no earlier step makes"),
        ("paths: [[{translate: word -> word}, {translate: lemma -> word}]]", "two steps make"),
        ("paths: [{translate: lemma -> word}]", "a path is a list"),
        ("paths: [[lemma -> word]]", "a step is either"),
        ("language_models: {tag: 7}", "annotations.target"),
    ],
)
def test_faults_say_what_to_do(written, message):
    with pytest.raises(ValidationError, match=message):
        parsed(written)
