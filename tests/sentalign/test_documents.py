import textwrap
from pathlib import Path

import pytest

from smtflow.core.lines import read_lines
from smtflow.sentalign.documents import align_documents
from smtflow.sentalign.splitting import split_sentences
from smtflow.settings.sentalign import SentenceAlignSettings

EXAMPLES = Path(__file__).parents[2] / "data" / "documents"
# Each bead that is not 1-1: its shape, and the first words of its first sentence.
IRREGULAR = {
    "files.txt": [
        (2, 1, "Große Dateien"),
        (1, 2, "Das Original"),
        (1, 0, "Für Kunden"),
        (1, 0, "Nennen Sie"),
        (1, 0, "Bei Fragen"),
    ],
    "pages.txt": [(2, 1, "Klicken Sie"), (1, 2, "Schreiben Sie"), (1, 0, "In älteren")],
    "publishing.txt": [(1, 2, "Reichen Sie"), (2, 1, "Er kann"), (0, 1, "Please note")],
    "users.txt": [(2, 1, "Der Benutzer"), (1, 2, "Leser dürfen"), (0, 1, "If your")],
}


def test_the_beads_of_the_examples_are_found():
    documents = [
        (read_lines(EXAMPLES / "de" / name), read_lines(EXAMPLES / "en" / name)) for name in IRREGULAR
    ]
    aligned = align_documents(documents, "de", "en", SentenceAlignSettings())
    for document, expected in zip(aligned, IRREGULAR.values(), strict=True):
        found = []
        for source, target, _ in document.beads:
            text = document.source.texts[source[0]] if source else document.target.texts[target[0]]
            if text and (len(source), len(target)) != (1, 1):
                found.append((len(source), len(target), " ".join(text.split()[:2])))
        assert found == expected
    assert aligned[3].pairs[3][:3] == (
        "Der Benutzer erhält einen Link. Damit setzt er sein eigenes Passwort.",
        "The user receives a link with which to set their own password.",
        4,
    )


@pytest.mark.parametrize("width", [30, 50, 72, 1000])
def test_wrapping_changes_no_sentence(width):
    lines = read_lines(EXAMPLES / "de" / "files.txt")
    wrapped = [part for line in lines for part in textwrap.wrap(line, width) or [""]]
    sentences = split_sentences(wrapped, "de-DE")
    assert sentences.texts == split_sentences(lines, "de").texts
    assert all(text.partition(" ")[0] in wrapped[line - 1] for text, line in zip(*sentences, strict=True))


@pytest.mark.parametrize(
    ("lines", "language", "texts", "numbers"),
    [
        ([], "en", [], []),
        (
            ["Title", "Ask Dr. Lee. Then go.", "", "End"],
            "en",
            ["Title", "Ask Dr. Lee.", "Then go.", "", "End"],
            [1, 2, 2, 3, 4],
        ),
        (
            ["Das ist ein", "kurzer Satz. Noch einer."],
            "de",
            ["Das ist ein kurzer Satz.", "Noch einer."],
            [1, 2],
        ),
        (["no capitals here", "and no stops"], "xx", ["no capitals here", "and no stops"], [1, 2]),
        (["字" * 24, "字字。好的。"], "zh", ["字" * 26 + "。", "好的。"], [1, 2]),
    ],
)
def test_splitting(lines, language, texts, numbers):
    assert split_sentences(lines, language) == (texts, numbers)


def test_the_command_writes_pairs(smtflow):
    done = smtflow("align-sentences", EXAMPLES / "de/pages.txt", EXAMPLES / "en/pages.txt", "--source", "de")
    assert done.stdout.splitlines()[0] == "Seiten erstellen und bearbeiten\tCreating and editing pages"
    assert len(done.stdout.splitlines()) == 16


def test_the_command_writes_beads_for_folders(smtflow, tmp_path):
    for side, text in (
        ("de", "Es regnet.\nWir bleiben hier.\nGut.\n"),
        ("en", "It rains, so we stay here.\nGood.\n"),
    ):
        (tmp_path / side).mkdir()
        (tmp_path / side / "a.txt").write_text(text)
    smtflow("align-sentences", "de", "en", "-o", "out", "--presplit", cwd=tmp_path)
    beads = [line.rpartition(":") for line in read_lines(tmp_path / "out" / "a.txt.beads")]
    assert [bead for bead, _, _ in beads] == ["[0, 1]:[0]", "[2]:[1]"]
    assert all(0.5 < float(confidence) <= 1 for _, _, confidence in beads)
    assert "-o" in smtflow("align-sentences", "de", "en", cwd=tmp_path, fails=True).stderr
