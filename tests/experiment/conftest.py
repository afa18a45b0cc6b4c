import pytest

CONFIG = """source: de
target: en
corpus:
  train: [{source: train.de, target: train.en}, {source: story.de, target: story.en, unit: document}]
  dev: {source: dev.de, target: dev.en}
  test: {news: {source: test.de, target: test.en}}
"""


@pytest.fixture
def folder(tmp_path):
    for name in ("train", "story", "dev", "test", "other"):
        for language in ("de", "en"):
            (tmp_path / f"{name}.{language}").write_text(f"{name} {language} one\n{name} two\n")
    (tmp_path / "config.yaml").write_text(CONFIG)
    return tmp_path
