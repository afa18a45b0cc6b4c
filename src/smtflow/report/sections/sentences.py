"""The data of the sentence view. The page's script searches it, sorts it and marks the differences."""

from collections.abc import Sequence
from typing import Any

from smtflow.metrics.sums import chrf_of_sums
from smtflow.report.plots import colour
from smtflow.report.results import FINAL, Evaluation, Run, by_test_text

TITLE = "Sentences"


def _sentence(source: str, references: tuple[str, ...], systems: tuple[tuple, ...]) -> dict[str, Any]:
    """Systems mostly agree, so each distinct output and phrase is stored once and then named by number."""
    outputs: dict[str, int] = {}
    phrases: dict[tuple, int] = {}
    choices = [
        (
            outputs.setdefault(output, len(outputs)),
            chrf,
            [phrases.setdefault(tuple(phrase), len(phrases)) for phrase in used],
        )
        for output, chrf, used in systems
    ]
    return {
        "source": source,
        "references": references,
        "outputs": list(outputs),
        "phrases": [(start, source, target, int(copied)) for start, source, target, copied in phrases],
        "choices": choices,
    }


def _choices(evaluation: Evaluation) -> list[tuple]:
    chrf = chrf_of_sums(evaluation.statistics(FINAL, "chrf")).round(1).tolist()
    return list(zip(evaluation.translations(), chrf, evaluation.phrases(), strict=True))


def _test_set(title: str, evaluations: list[Evaluation]) -> dict[str, Any]:
    text, signature = evaluations[0].text, evaluations[0].signature("chrf")
    references, choices = zip(*text["references"], strict=True), zip(*map(_choices, evaluations), strict=True)
    return {
        "title": title,
        "systems": [
            {
                "name": each.run.name,
                "colour": colour(each.run.position),
                "comparable": each.signature("chrf") == signature,
            }
            for each in evaluations
        ],
        "sentences": list(map(_sentence, text["source"], references, choices)),
    }


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    return {"test_sets": [_test_set(title, group) for title, group in by_test_text(runs).items()]}
