import csv
import itertools
import random
import shutil

import pytest

ANIMALS = {"Hund": "dog", "Vogel": "bird", "Fuchs": "fox", "Hase": "hare", "Wolf": "wolf", "Igel": "hedgehog"}
ADJECTIVES = {"kleine": "small", "alte": "old", "braune": "brown", "müde": "tired"}
VERBS = {"schläft": "sleeps", "rennt": "runs", "wartet": "waits", "frisst": "eats"}
PLACES = {"im Garten": "in the garden", "am Fluss": "by the river", "hier": "here"}

CONFIG = """source: de
target: en
corpus:
  train:
    - {source: train.de, target: train.en}
    - {source: story.de, target: story.en, unit: document}
  dev: {source: dev.de, target: dev.en}
  test:
    animals: {source: test.de, target: test.en}
decode: {nbest: 10}
"""


def sentence_pairs():
    choices = itertools.product(ADJECTIVES.items(), ANIMALS.items(), VERBS.items(), PLACES.items())
    pairs = [
        tuple(
            f"{article} {' '.join(words)}."
            for article, words in zip(("Der", "The"), zip(*choice, strict=True), strict=True)
        )
        for choice in choices
    ]
    random.Random(0).shuffle(pairs)
    return pairs


class Project:
    """A folder with a small corpus and its config."""

    def __init__(self, folder, smtflow):
        self.folder, self.results, self._smtflow = folder, folder / "results", smtflow

    def write(self, name, pairs, separator="\n"):
        for language, side in zip(("de", "en"), zip(*pairs, strict=True), strict=True):
            (self.folder / f"{name}.{language}").write_text(separator.join(side) + "\n", encoding="utf-8")

    def fill(self):
        pairs = sentence_pairs()
        self.write("train", pairs[:200])
        self.write("story", pairs[200:220], " ")
        self.write("dev", pairs[220:250])
        self.write("test", pairs[250:270])
        (self.folder / "config.yaml").write_text(CONFIG)
        return self

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), encoding="utf-8")

    def run(self, *arguments, **options):
        return self._smtflow("run", *arguments, cwd=self.folder, **options)

    def scores(self):
        with (self.results / "scores.tsv").open() as stream:
            rows = csv.DictReader(stream, delimiter="\t")
            return {(row["experiment"], row["test_set"], row["decision"]): row for row in rows}

    def stored(self):
        """The address of each result in the store."""
        markers = (self.results / "store").glob("*/*/job.json")
        return {f"{path.parts[-3]}/{path.parts[-2]}" for path in markers if path.parts[-3] != "unfinished"}


@pytest.fixture
def project(tmp_path, smtflow):
    return Project(tmp_path, smtflow).fill()


@pytest.fixture(scope="session")
def finished(tmp_path_factory, smtflow):
    """Shared, so tests only read it."""
    project = Project(tmp_path_factory.mktemp("a project's {folder}", numbered=False), smtflow).fill()
    project.first_run = project.run()
    return project


@pytest.fixture
def finished_copy(finished, tmp_path, smtflow):
    return Project(shutil.copytree(finished.folder, tmp_path / "copy", symlinks=True), smtflow)


@pytest.fixture(scope="session")
def new_project(tmp_path_factory, smtflow):
    """Makes empty projects, for fixtures that several tests share."""
    return lambda name: Project(tmp_path_factory.mktemp(name), smtflow)
