import re
import shutil
import subprocess

import pytest

from smtflow.catalogs.fill import fill_catalog
from smtflow.corpus.memory import TranslationMemory
from smtflow.corpus.pairs import Pairs

WORDS = {"open": "öffne", "the": "die", "file": "Datei", "files": "Dateien", "one": "eine", "euro": "€"}
MEMORY = {
    "Save": "Speichern",
    "Save the file": "Dokument sichern",
    "%s of %d": "%d von %s",
    "Stop. Try again later.": "Bitte halten Sie an. Später erneut.",
    "Press <g1>here</g1> for <x2/>": "Für <x2/> <g1>hier</g1> drücken",
    "<g1>a <g2>b</g2></g1>": "<g1>A <g2>B</g1></g2>",
}


class WordForWord:
    """Stands in for a system, so that a test can state every byte of the result."""

    source_language = "en"
    memory = TranslationMemory.from_pairs(Pairs.from_lines(MEMORY, MEMORY.values()))

    def __init__(self, target_language):
        self.target_language = target_language

    def translate(self, lines, threads=None, *, glossary=None, min_confidence=0.0):
        assert all(line == " ".join(line.split()) for line in lines)
        lines = ["" if "maybe" in line and min_confidence > 0.5 else line for line in lines]
        # It breaks one kind of directive, and invents another.
        lines = [line.replace("%.*s", "% .* s").replace("percent", "%") for line in lines]
        return [re.sub(r"\w+", lambda word: WORDS.get(word[0].lower(), word[0]), line) for line in lines]


@pytest.fixture
def fill(tmp_path):
    """Fills a file in place. Returns its bytes and the counts."""

    def run(name, content, target="de", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        counts = fill_catalog(WordForWord(target), path, path, **options)
        return path.read_bytes(), counts

    return run


@pytest.fixture
def msgfmt():
    if not shutil.which("msgfmt"):
        pytest.skip("gettext's msgfmt is not installed")

    def check(content):
        for options in ([], ["--use-fuzzy"]):
            done = subprocess.run(
                ["msgfmt", "-c", *options, "-o", "-", "-"], input=content, capture_output=True
            )
            assert done.returncode == 0, done.stderr.decode()

    return check
