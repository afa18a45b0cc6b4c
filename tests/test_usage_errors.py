import pytest
from cyclopts import CycloptsError

from smtflow.cli.main import _usage_error, build_app


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            "segment train w -o m --compounds.max-parts 1",
            "--compounds.max-parts should be greater than or equal to 2, but is 1.",
        ),
        ("segment train w -o m --iterations 2 --hmm.iterations 0", "--hmm.iterations should be greater"),
        ("segment train w -o m --iterations 0 --hmm.iterations 2", "--iterations should be greater"),
        ("segment train w -o m --hmm.max_words=0", "--hmm.max_words should be greater"),
        ("align-words a b --models hmm", "--models hmm: hmm starts from another model's links"),
        (
            "symmetrize a b --method union --threshold 0.9",
            "union has no threshold. Leave it out, or choose the method posterior.",
        ),
    ],
)
def test_a_bad_setting_is_named_as_it_was_typed(command, message):
    with pytest.raises(CycloptsError) as raised:
        build_app().parse_args(command.split(), print_error=False, exit_on_error=False)
    assert str(_usage_error(raised.value)).startswith(message)
