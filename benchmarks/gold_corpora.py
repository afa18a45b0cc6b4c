"""The corpora that have gold word links. The gold sentences come first in the text to align."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from smtflow.align.error_rate import GoldLinks
from smtflow.core.lines import iter_lines, read_lines


@dataclass(frozen=True)
class GoldCorpus:
    name: str
    folder: Path
    language: str
    """The target's; the source is English."""
    parts: tuple[str, str, str]
    """The files to join: the scored part, the other part with gold links, and the rest."""
    pairs: int | None = None

    def lines(self, language: str) -> Iterator[str]:
        files = (iter_lines(self.folder / part.format(language)) for part in self.parts)
        return islice(chain.from_iterable(files), self.pairs)

    def gold(self) -> GoldLinks:
        return GoldLinks.from_lines(
            read_lines(self.folder / self.parts[0].format(f"en-{self.language}.gold"))
        )


def gold_corpora(data: Path, hansards_pairs: list[int], is_dev: bool) -> Iterator[GoldCorpus]:
    def parts(dev: str, rest: str) -> tuple[str, str, str]:
        return (dev, "test.{}", rest) if is_dev else ("test.{}", dev, rest)

    for language in ("es", "hu", "ru"):
        yield GoldCorpus(f"XL-WA {language}", data / "xlwa" / language, language, parts("dev.{}", "train.{}"))
    for pairs in hansards_pairs:
        yield GoldCorpus(
            f"Hansards {pairs:,}", data / "hansards", "fr", parts("trial.{}", "train.{}.xz"), pairs
        )
