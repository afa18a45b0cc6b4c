import pytest

from smtflow.morph.lexicon_training import train_lexicon


@pytest.fixture(scope="session")
def verbs():
    stems = "walk jump talk paint climb kick pull push lift cook clean help work play look want"
    return {stem + suffix: 1 for stem in stems.split() for suffix in ("", "s", "ed", "ing")}


@pytest.fixture(scope="session")
def lexicon(verbs):
    return train_lexicon(verbs)
